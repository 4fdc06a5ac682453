package config

// ModelFlags is what a report may say of the flags or inputs that chose its models.
type ModelFlags struct {
	Model      string `json:"model,omitempty"`
	JudgeModel string `json:"judge_model,omitempty"`
	// Withheld stands in for both where other settings bear on them. An address or a command can be a secret,
	// and a model's name without its address would send the key to the vendor.
	Withheld bool `json:"model_flags_withheld,omitempty"`
}

// ModelFlags returns what another command has to be given to reach the same models.
func (s *Settings) ModelFlags() (flags ModelFlags) {
	for _, row := range modelRows(&ModelSpec{}) {
		harmless := row.Name == "model" || row.Name == "api-key" || row.Name == "price"
		if !harmless && (s.given[row.Name] || s.given["judge-"+row.Name]) {
			return ModelFlags{Withheld: true}
		}
	}
	if s.given["model"] {
		flags.Model = s.Generator.Model
	}
	if s.given["judge-model"] {
		flags.JudgeModel = s.Judge.Model
	}
	return flags
}
