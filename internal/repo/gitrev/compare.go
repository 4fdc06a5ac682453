package gitrev

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/ruletrial/ruletrial/internal/repo"
)

// Compare returns the merge base of base and head, and head. An empty base is the
// default branch. An empty head is the work tree, as WorkTree gives it.
func (r *Repo) Compare(ctx context.Context, base, head string) (before, after *repo.Tree, err error) {
	// Only the head is listed in full. The merge base and the work tree are a few
	// edits to that listing, which git works out in the meantime.
	var (
		headID, baseID  string
		listing         []repo.Entry
		toBase, toLocal []edit
	)
	group, groupCtx := errgroup.WithContext(ctx)
	if head == "" {
		group.Go(func() (err error) {
			toLocal, err = r.status(groupCtx)
			return err
		})
	}
	group.Go(func() (err error) {
		if headID, err = r.commit(groupCtx, cmp.Or(head, "HEAD")); err != nil {
			return err
		}
		group.Go(func() (err error) {
			listing, err = r.list(groupCtx, headID)
			return err
		})
		if baseID, err = r.mergeBase(groupCtx, base, headID); err != nil {
			return err
		}
		toBase, err = r.diff(groupCtx, headID, baseID)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	src := source{r}
	return repo.New(ctx, baseID, apply(listing, toBase), src), repo.New(ctx, headID, apply(listing, toLocal), src), nil
}

// Revision returns the commit that ref names, or the work tree for an empty one.
func (r *Repo) Revision(ctx context.Context, ref string) (*repo.Tree, error) {
	if ref == "" {
		return r.WorkTree(ctx)
	}
	commit, err := r.Log().Commit(ctx, ref)
	if err != nil {
		return nil, err
	}
	return r.Log().Revision(ctx, commit.ID)
}

// WorkTree returns the files as they are now, with those that are untracked and not
// ignored. Its commit is HEAD, or "" before the first commit.
func (r *Repo) WorkTree(ctx context.Context) (*repo.Tree, error) {
	var listing []repo.Entry
	head, err := r.commit(ctx, "HEAD")
	if err == nil {
		listing, err = r.list(ctx, head)
	}
	if err != nil && !errors.Is(err, errNoCommits) {
		return nil, err
	}
	edits, err := r.status(ctx)
	if err != nil {
		return nil, err
	}
	return repo.New(ctx, head, apply(listing, edits), source{r}), nil
}
