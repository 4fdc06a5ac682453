package fakegithub

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
)

// objects reads a repository through one git process, which also sees what is committed after its start.
type objects struct {
	mu  sync.Mutex
	in  io.Writer
	out *bufio.Reader
}

type gitObject struct {
	id, kind string
	content  []byte
}

func openObjects(t testing.TB, repo *gittest.Repo) *objects {
	cmd := exec.Command("git", "cat-file", "--batch")
	cmd.Dir, cmd.Env = repo.Dir, repo.Env
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	if err := cmp.Or(errIn, errOut, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cmp.Or(in.Close(), cmd.Wait()); err != nil {
			t.Errorf("git cat-file: %v", err)
		}
	})
	return &objects{in: in, out: bufio.NewReader(out)}
}

// read returns the object that a name leads to, or the zero value.
func (r *objects) read(name string) (o gitObject) {
	if strings.ContainsAny(name, " \t\r\n\x00") {
		return gitObject{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	fmt.Fprintln(r.in, name)
	header, _ := r.out.ReadString('\n')
	var size int
	if _, err := fmt.Sscan(header, &o.id, &o.kind, &size); err != nil {
		return gitObject{}
	}
	content := make([]byte, size+1)
	if _, err := io.ReadFull(r.out, content); err != nil {
		return gitObject{}
	}
	o.content = content[:size]
	return o
}
