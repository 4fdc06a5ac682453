package experiment

import (
	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/workspace"
)

// workspaceFailed is the error of a run whose files could not be fetched.
const workspaceFailed = "workspace_failed"

// converse is the agent's loop. It asks the model for steps until one calls no tool and the user has
// no more to say. Each step is a call like any other, so a rerun reads them all from the cache.
func (e *Executor) converse(r Request, arm *Arm) response {
	req := adapters.StepRequest{Instruction: arm.Text.Content, Input: r.Case.Input, Context: r.Case.Context}
	var desk *desk
	if r.Case.NeedsTools() {
		desk, req.Tools = newDesk(arm, r.Case), workspace.Tools()
	}
	last, turns := response{run: &suite.Run{Steps: []suite.RunStep{}}}, r.Case.Turns
	for {
		reasked := last.Reasked
		last.Result = e.Do(arm.Model.Step(req, arm.Name+"/"+r.sample()))
		if last.Reasked = append(reasked, last.Reasked...); last.Err != nil {
			return last
		}
		step := suite.RunStep{}
		exchange := last.Exchange(nil, "")
		switch {
		case len(last.Calls) > 0 && desk != nil:
			if err := desk.serve(e.Context(), &exchange, &step); err != nil {
				return e.broken(last, err)
			}
		case len(turns) > 0:
			step.Turn, exchange.User, turns = turns[0], turns[0], turns[1:]
		default:
			// The report has the last step's text as the answer.
			last.run.Steps = append(last.run.Steps, step)
			return e.conclude(last, desk)
		}
		step.Text = clip(last.Text, maxKept)
		last.run.Steps, req.History = append(last.run.Steps, step), append(req.History, exchange)
		if desk != nil && len(last.run.Steps) >= e.Settings.MaxSteps {
			last.run.OutOfSteps, last.Text, last.Unredacted = true, "", ""
			return e.conclude(last, desk)
		}
	}
}

func (e *Executor) conclude(res response, d *desk) response {
	if d == nil {
		return res
	}
	if err := d.finish(e.Context(), res.run); err != nil {
		return e.broken(res, err)
	}
	return res
}

// broken ends a run, and with it all others: a file that cannot be fetched must not look like one that is missing.
func (e *Executor) broken(res response, err error) response {
	res.Err = &adapters.Error{Code: string(model.Interrupted)}
	if e.Context().Err() == nil {
		res.Err = &adapters.Error{Code: workspaceFailed, Message: err.Error(), Remedy: "run it again"}
		e.Stop(diag.Hint(err, "run it again"))
	}
	return res
}
