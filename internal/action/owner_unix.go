//go:build unix

package action

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// chownLike gives paths the owner of model. Only root can, and only root needs to.
func chownLike(model string, paths []string) error {
	info, err := os.Stat(model)
	if err != nil || os.Geteuid() != 0 {
		return nil
	}
	owner := info.Sys().(*syscall.Stat_t)
	for _, path := range paths {
		if err := os.Lchown(path, int(owner.Uid), int(owner.Gid)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
