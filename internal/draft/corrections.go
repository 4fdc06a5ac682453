package draft

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/secret"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/transcript"
)

//go:embed correction.txt
var correctionBrief string

// corrections are the excerpts of transcripts that have no case yet. Each gets a call of its own: a small
// model can answer that, and the cache knows it again whatever else a later draft reads.
type corrections struct {
	excerpts []transcript.Excerpt
	counts   report.Transcripts
	tools    bool
	// inWorkTree are the transcripts, and folders of them, that lie among the repository's files.
	inWorkTree []string

	// mu guards secrets.
	mu      sync.Mutex
	secrets *secret.Remover
}

func (c *corrections) prompts() (all []adapters.GenerateRequest) {
	for _, e := range c.excerpts {
		// One path's secret may stand bare in another, which was read before it was learned.
		all = append(all, adapters.GenerateRequest{
			Instruction: briefed(correctionBrief, c.tools), Input: excerptText(e, c.clean)})
	}
	return all
}

func (c *corrections) clean(text string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.secrets.Clean(text)
}

// record returns the counts, and for a dry run all the text that would be sent.
func (c *corrections) record(dryRun bool) *report.Transcripts {
	t := c.counts
	if t.Excerpts = len(c.excerpts); dryRun {
		for _, p := range c.prompts() {
			t.Instruction, t.Messages = p.Instruction, append(t.Messages, adapters.NoToolsNote+p.Input)
		}
	}
	return &t
}

// write asks for a case for each excerpt. Its error is that of the first call that failed, if no case was written.
func (c *corrections) write(e *experiment.Executor, existing []suite.Case, ids map[string]bool) (batch, error) {
	writer := e.Models.Generator
	writer.Backend = cleaning{writer.Backend, c.clean}
	results := make([]model.Result, len(c.excerpts))
	var wg sync.WaitGroup
	ended := e.Counting("Excerpts", len(results))
	for i, prompt := range c.prompts() {
		wg.Go(func() {
			results[i] = e.Do(writer.Generation(prompt, "ask").Valid(func(text string) error {
				trial := c.batch(nil, map[string]bool{})
				return c.read(&trial, c.excerpts[i], text, writer.Name)
			}))
			ended()
		})
	}
	wg.Wait()
	b := c.batch(existing, ids)
	var failed error
	for i, res := range results {
		var err error = res.Err
		if res.Err == nil {
			err = c.read(&b, c.excerpts[i], res.Text, writer.Name)
		}
		if err != nil {
			note := why(e, report.ExcerptFailed, diag.Warning, err)
			note.Cases, failed = []string{c.place(c.excerpts[i])}, cmp.Or(failed, err)
			b.notes = append(b.notes, note)
		}
	}
	if len(b.cases) > 0 || failed == nil {
		return b, nil
	}
	b.notes = slices.DeleteFunc(b.notes, func(n diag.Diagnostic) bool { return n.Code == report.ExcerptFailed })
	return b, failed
}

// batch tells cases apart by their criteria too, since one request may have been corrected twice.
func (c *corrections) batch(existing []suite.Case, ids map[string]bool) batch {
	return newBatch(ids, c.tools, existing, func(k suite.Case) string { return k.Input + "\x00" + k.Criteria })
}

// place is where a person finds an excerpt. It goes in the report, and a file's folders may spell out a home.
func (c *corrections) place(e transcript.Excerpt) string {
	return fmt.Sprintf("%s:%d", c.clean(e.File[strings.LastIndexAny(e.File, `/\`)+1:]), e.Line)
}

// read adds the case of a reply, or a note that there is none. The input is the person's own request,
// so the model cannot put the correction in it.
func (c *corrections) read(b *batch, e transcript.Excerpt, text, writer string) error {
	reply, err := parse(text)
	if err != nil {
		return err
	}
	if len(reply.Cases) == 0 {
		b.note(report.NoCorrection, c.place(e), errors.New(flat(c.clean(e.Correction), 80)))
		return nil
	}
	written := reply.Cases[0]
	if unfilled(written["criteria"]) {
		return errors.New("the model's case has no criteria")
	} else if err := b.vet("criteria", written["criteria"]); err != nil {
		return fmt.Errorf("the model's case is not valid: %w", err)
	}
	if written["input"] = c.clean(e.Turn.Request); written.text("input") == "" {
		b.note(report.CaseDropped, c.place(e), errors.New("no request in words comes before the correction"))
		return nil
	}
	delete(written, "turns")
	b.leaks = leakTest(e)
	b.take(written, "model-written by "+writer+fromTranscript+string(e.CLI)+" "+fingerprint(e))
	return nil
}

// cleaning is a backend whose replies have no secret when the cache or the suite gets them.
type cleaning struct {
	adapters.Backend
	clean func(string) string
}

// Generate cleans each text of the reply apart: in JSON, quotes and escapes would hide a secret's shape.
func (c cleaning) Generate(ctx context.Context, req adapters.GenerateRequest) (adapters.Answer, error) {
	answer, err := c.Backend.Generate(ctx, req)
	reply, unread := parse(answer.Text)
	if err != nil || unread != nil {
		return answer, err
	}
	cases := []any{}
	for _, fields := range reply.Cases {
		cases = append(cases, rewritten(map[string]any(fields), c.clean))
	}
	data, err := json.Marshal(object{"cases": cases})
	answer.Text = string(data)
	return answer, err
}
