package process

import (
	"bufio"
	"io"
	"os"
	"time"

	"github.com/ruletrial/ruletrial/adapters/internal/chat"
)

// drain is how long to wait for a pipe that a process outside the group holds open.
const drain = 2 * time.Second

// stream collects one output through a pipe of our own. With the pipes of os/exec,
// Wait would also wait for every child that inherited them.
type stream struct {
	stop  func()
	watch func(line []byte) error

	r, w *os.File
	done chan struct{}
	// data and err may be read after finish.
	data []byte
	err  error
}

func (s *stream) open() (w *os.File, err error) {
	if s.r, s.w, err = os.Pipe(); err != nil {
		return nil, err
	}
	s.done = make(chan struct{})
	go func() {
		defer close(s.done)
		if s.err = s.read(); s.err != nil {
			s.stop()
		}
	}()
	return s.w, nil
}

func (s *stream) read() error {
	lines := bufio.NewReader(io.LimitReader(s.r, chat.MaxReply+1))
	for {
		line, end := lines.ReadBytes('\n')
		if s.data = append(s.data, line...); len(s.data) > chat.MaxReply {
			return chat.TooLarge()
		}
		if s.watch != nil {
			if err := s.watch(line); err != nil {
				return err
			}
		}
		if end != nil {
			return nil
		}
	}
}

func (s *stream) finish() []byte {
	if s.done == nil {
		return nil
	}
	_ = s.w.Close()
	closeReader := func() { _ = s.r.Close() }
	defer closeReader()
	defer time.AfterFunc(drain, closeReader).Stop()
	<-s.done
	return s.data
}
