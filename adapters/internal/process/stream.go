package process

import (
	"bufio"
	"errors"
	"io"
	"os"
	"time"

	"github.com/ruletrial/ruletrial/adapters/internal/chat"
)

const (
	// drain is how long to wait for a pipe that a process outside the group holds open.
	drain = 2 * time.Second
	// maxEvents bounds a watched stream, in which every few tokens come with an envelope.
	maxEvents = 16 * chat.MaxReply
)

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
	if s.watch != nil {
		return s.follow()
	}
	if s.data, _ = io.ReadAll(io.LimitReader(s.r, chat.MaxReply+1)); len(s.data) > chat.MaxReply {
		return chat.TooLarge()
	}
	return nil
}

func (s *stream) follow() error {
	budget := &io.LimitedReader{R: s.r, N: maxEvents}
	lines := bufio.NewScanner(budget)
	lines.Buffer(nil, chat.MaxReply)
	for lines.Scan() {
		if err := s.watch(lines.Bytes()); err != nil {
			return err
		}
	}
	if budget.N == 0 || errors.Is(lines.Err(), bufio.ErrTooLong) {
		return chat.TooLarge()
	}
	return nil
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
