package draft

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/config/environ"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/secret"
	"github.com/ruletrial/ruletrial/internal/transcript"
	"github.com/ruletrial/ruletrial/internal/words"
)

const fromTranscript = " from a transcript of "

// fingerprint stands in a case's source, so that a later draft knows the correction without keeping it.
func fingerprint(e transcript.Excerpt) string {
	sum := sha256.Sum256([]byte(e.Turn.Request + "\x00" + e.Correction))
	return fmt.Sprintf("(correction %x)", sum[:5])
}

// readCorrections finds the excerpts that have no case yet.
func (job *Job) readCorrections(ctx context.Context, tree *repo.Tree) (*corrections, error) {
	c := &corrections{secrets: job.remover(), tools: job.Settings.Tools != config.ToolsNever}
	sources := job.sourcesFromTranscripts()
	most, seen := cmp.Or(job.Count, transcript.DefaultMost), map[string]bool{}
	trees, err := job.repo.WorkTrees(ctx)
	if err != nil {
		return nil, err
	}
	for _, path := range job.From {
		reading, err := transcript.Read(ctx, path,
			transcript.Options{Root: job.repo.Root, WorkTrees: trees, Most: most + len(sources), Secrets: c.secrets})
		if err != nil {
			return nil, err
		}
		c.count(reading.Counts)
		c.inWorkTree = append(c.inWorkTree, job.inWorkTree(tree, path, reading.Excerpts)...)
		for _, e := range reading.Excerpts {
			mark := fingerprint(e)
			switch {
			case seen[mark]:
			case slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, mark) }):
				c.counts.Known++
			case len(c.excerpts) == most:
				c.counts.Left++
			default:
				c.excerpts = append(c.excerpts, e)
			}
			seen[mark] = true
		}
	}
	if len(seen) == 0 {
		found := fmt.Sprintf("found no correction in %s, with %s to the agent; passed over: %s",
			words.Count(c.counts.Conversations, "conversation"), words.Count(c.counts.Unlikely, "follow-up"),
			render.Unread(&c.counts))
		return nil, &diag.Diagnostic{Message: strings.TrimSuffix(found, "; passed over: "),
			Hint: "name a transcript in which you corrected the agent, or leave out --from to draft from the instructions"}
	}
	slices.Sort(c.inWorkTree)
	c.inWorkTree = slices.Compact(c.inWorkTree)
	return c, nil
}

// remover also knows the models' own keys, whatever their variables are called.
func (job *Job) remover() *secret.Remover {
	env := environ.Env(job.Env)
	return secret.NewRemover(env.With("RULETRIAL_WRITER_KEY="+env.Get(job.Settings.Generator.APIKeyEnv),
		"RULETRIAL_GRADER_KEY="+env.Get(job.Settings.Judge.APIKeyEnv)))
}

func (job *Job) sourcesFromTranscripts() (sources []string) {
	for _, t := range job.all {
		for _, c := range t.Cases {
			if strings.Contains(c.Source, fromTranscript) {
				sources = append(sources, c.Source)
			}
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

func (c *corrections) count(read transcript.Counts) {
	c.counts.Conversations += read.Conversations
	c.counts.Left += read.Left
	c.counts.Unlikely += read.FollowUps - read.Corrections
	c.counts.Elsewhere += read.Elsewhere
	c.counts.Skipped += read.Skipped
	c.counts.BrokenLines += read.BrokenLines
}

// inWorkTree returns a path from the root if an agent run could read what is there. For the root itself,
// or a folder above it, it returns the files of the excerpts.
func (job *Job) inWorkTree(tree *repo.Tree, path string, excerpts []transcript.Excerpt) (names []string) {
	inside := func(path string) bool {
		// The path has been read. Git names the root with its links resolved.
		path, _ = filepath.Abs(path)
		path, _ = filepath.EvalSymlinks(path)
		name, err := filepath.Rel(job.repo.Root, path)
		if err != nil || name == "." || !filepath.IsLocal(name) {
			return false
		}
		name = filepath.ToSlash(name)
		if _, isFile := tree.Lookup(name); isFile || len(tree.Under(name)) > 0 {
			names = append(names, name)
		}
		return true
	}
	if !inside(path) {
		for _, e := range excerpts {
			inside(filepath.Join(path, e.File))
		}
	}
	return names
}
