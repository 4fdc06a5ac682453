package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document/textfile"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// maxFileSize is the largest report that is read.
const maxFileSize = 512 << 20

// File is a stored report. Exactly one of its fields is set.
type File struct {
	Gate       *Gate
	Comparison *Comparison
	Study      Study
}

// Read opens a gate's report, a study's, a comparison, or a report of volna-skillcheck 0.3.
func Read(path string) (File, error) {
	data, err := readLimited(path)
	if err != nil {
		return File{}, err
	}
	text, err := textfile.Decode(path, data)
	if err != nil {
		return File{}, err
	}
	f, err := parse([]byte(text))
	if err == nil {
		return f, nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		path = fmt.Sprintf("%s:%d", path, 1+strings.Count(text[:syntax.Offset], "\n"))
	}
	return File{}, diag.Hint(fmt.Errorf("%s: %w", path, err), "%s",
		cmp.Or(diag.HintOf(err), "give the report.json of an artifact or of check --out, or the --out file of compare"))
}

func readLimited(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB", path, maxFileSize>>20)
	}
	return io.ReadAll(io.LimitReader(f, maxFileSize))
}

func parse(data []byte) (f File, err error) {
	var head struct {
		Kind          Kind `json:"kind"`
		SchemaVersion int  `json:"schema_version"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return f, fmt.Errorf("not a report: %w", err)
	}
	switch study, schema := blankStudy(head.Kind); {
	case study != nil && head.SchemaVersion == schema:
		if f.Study, err = study, json.Unmarshal(data, study); err == nil {
			err = study.validate()
		}
	case head.Kind == GateKind && head.SchemaVersion == GateSchema:
		if err = json.Unmarshal(data, &f.Gate); err == nil {
			for i, t := range f.Gate.Targets {
				// The first release stored only the sentence.
				if t.Reason != "" && t.Reasons == nil {
					f.Gate.Targets[i].Reasons = []diag.Diagnostic{{Message: t.Reason}}
				}
				err = cmp.Or(err, t.Comparison.validate())
			}
		}
	case head.Kind == "" && head.SchemaVersion == ComparisonSchema:
		if err = json.Unmarshal(data, &f.Comparison); err == nil {
			err = f.Comparison.validate()
		}
	case head.SchemaVersion == 0:
		err = errors.New("not a report: it has no schema_version")
	case head.Kind != "" && head.Kind != GateKind:
		err = diag.Hint(fmt.Errorf("kind %.40q with schema_version %d is not one that this release reads", head.Kind,
			head.SchemaVersion), "a newer report needs a newer ruletrial")
	default:
		err = diag.Hint(fmt.Errorf("schema_version %d is not one that this release reads", head.SchemaVersion),
			"it reads gate reports of version %d and comparisons of version %d; a newer report needs a newer ruletrial",
			GateSchema, ComparisonSchema)
	}
	return f, err
}

// oneForEach is an error unless a stored report has evidence on each case of a suite.
func oneForEach[T any](cases []suite.Case, evidence []T) error {
	if len(cases) != len(evidence) {
		return fmt.Errorf("the suite has %d cases and the evidence has %d", len(cases), len(evidence))
	}
	return nil
}

func unknownRule(version int) error {
	return diag.Hint(fmt.Errorf("rule_version %d is not one that this release knows", version),
		"a newer report needs a newer ruletrial")
}
