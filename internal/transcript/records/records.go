// Package records cuts a stream of JSON into small objects, in memory that does not grow with the stream.
// JSON Lines or one document go in. Each line's object comes out, and each item of a list of "messages",
// with the middle of every long string left out.
//
// A JSON decoder cannot do this, since it holds a whole string at once and stops at a torn line.
package records

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// Gap stands for the middle of a long string.
const Gap = "\n[…]\n"

const (
	// kept is how many bytes of a long string stay at each end.
	kept = 8 << 10
	// Past crowded bytes a record keeps only its short strings, and past largest it is broken.
	crowded, largest = 768 << 10, 1536 << 10
	short            = 256
)

// Record is one JSON object, not yet validated.
type Record struct {
	// JSON is valid only until the callback returns. It is nil for a line that is torn or holds no object.
	JSON []byte
	// Line is where it starts, from 1.
	Line int
	// Item says that it is from a list of messages.
	Item bool
}

// Scan calls each with the records of r, until each returns false. An object that has a list of "messages",
// itself or under "$set", comes as the object up to that list, then the items, then the object without them.
func Scan(r io.Reader, each func(Record) bool) error {
	s := scanner{in: bufio.NewReaderSize(r, 64<<10), each: each, line: 1}
	for !s.stopped {
		c, ok := s.next()
		switch {
		case !ok:
		case c == '{':
			s.object()
		case c > ' ':
			s.emit(nil, s.line)
			s.skipLine()
		}
	}
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

type scanner struct {
	in      *bufio.Reader
	each    func(Record) bool
	line    int
	stopped bool
	err     error
	// out is the object so far, and tail the end of a long string.
	out, tail []byte
	// item says that the record at hand is from a list.
	item bool
	// lines says that an object was whole on one line, after which a line's end inside one is a tear.
	lines bool
}

func (s *scanner) next() (byte, bool) {
	c, err := s.in.ReadByte()
	if err != nil {
		s.stopped, s.err = true, err
	} else if c == '\n' {
		s.line++
	}
	return c, err == nil
}

func (s *scanner) skipLine() {
	for !s.stopped {
		if c, _ := s.next(); c == '\n' {
			return
		}
	}
}

func (s *scanner) emit(json []byte, line int) {
	if s.each != nil && !s.each(Record{json, line, s.item}) {
		s.stopped, s.each = true, nil
	}
}

// object reads an object whose first brace has been read.
func (s *scanner) object() {
	s.out = append(s.out[:0], '{')
	first, depth := s.line, 1
	// While a list of messages is open, list is the depth inside it and start where its item begins in out.
	list, start, itemLine := 0, 0, 0
	for depth > 0 && !s.stopped {
		c, ok := s.next()
		if !ok || c == '\n' && (s.lines || s.line == first+1 && len(s.out) > 1) {
			break
		}
		if c <= ' ' || c == ',' && depth == list {
			continue
		}
		if len(s.out) < largest {
			s.out = append(s.out, c)
		}
		switch c {
		case '"':
			if !s.text() {
				s.emit(nil, first)
				return
			}
		case '{', '[':
			if depth++; depth == list+1 {
				itemLine = s.line
			}
			if list == 0 && opensMessages(s.out, depth) {
				list, start = depth, len(s.out)
				s.emit(append(s.out, "]}}"[:depth]...), first)
			}
		case '}', ']':
			if depth--; list > 0 && depth == list {
				s.item = true
				s.emit(s.whole(start), itemLine)
				s.out, s.item = s.out[:start], false
			} else if depth < list {
				list = 0
			}
		}
	}
	if depth > 0 {
		s.emit(nil, first)
		return
	}
	s.lines = s.lines || s.line == first
	s.emit(s.whole(0), first)
}

func opensMessages(out []byte, depth int) bool {
	return bytes.HasSuffix(out, []byte(`"messages":[`)) &&
		(depth == 2 || depth == 3 && bytes.HasPrefix(out, []byte(`{"$set":{`)))
}

func (s *scanner) whole(start int) []byte {
	if len(s.out) >= largest {
		return nil
	}
	return s.out[start:]
}

// text reads a string whose first quote has been read, and reports whether it ends on its line.
func (s *scanner) text() bool {
	start, cut := len(s.out), false
	s.tail = s.tail[:0]
	for {
		piece, last, ok := s.piece()
		if !ok {
			return false
		}
		room := min(max(start+kept-len(s.out), 0), len(piece))
		s.out = append(s.out, piece[:room]...)
		if s.tail = append(s.tail, piece[room:]...); len(s.tail) > 4*kept || last && len(s.tail) > kept {
			s.tail, cut = s.tail[:copy(s.tail, s.tail[len(s.tail)-kept:])], true
		}
		if last {
			break
		}
	}
	switch {
	case start >= largest:
		s.out = s.out[:start]
		return true
	case start > crowded && len(s.out)-start > short:
		s.out = append(s.out[:start], `[…]`...)
	case cut:
		s.join(start)
	default:
		s.out = append(s.out, s.tail...)
	}
	s.out = append(s.out, '"')
	return true
}

// piece returns more of a string, in whole escapes, and says whether that was the last.
func (s *scanner) piece() (piece []byte, last, ok bool) {
	if _, err := s.in.Peek(2); err != nil {
		s.stopped, s.err = true, err
		return nil, false, false
	}
	buffered, _ := s.in.Peek(s.in.Buffered())
	i := 0
	for ; i < len(buffered)-1; i++ {
		switch buffered[i] {
		case '\\':
			if buffered[i+1] != '\n' {
				i++
			}
		case '"':
			_, _ = s.in.Discard(i + 1)
			return buffered[:i], true, true
		case '\n':
			_, _ = s.in.Discard(i)
			return nil, false, false
		}
	}
	_, _ = s.in.Discard(i)
	return buffered[:i], false, true
}

// join puts the end of a long string after its start. Both are cut back to a space or a line's end, which
// splits no escape, no character and no word that might be a secret.
func (s *scanner) join(start int) {
	head := s.out[start:]
	end := max(bytes.LastIndexByte(head, ' '), bytes.LastIndex(head, []byte(`\n`)), 0)
	s.out = append(s.out[:start], bytes.TrimRight(head[:end], `\`)...)
	s.out = append(s.out, `\n[…]\n`...)
	for i, c := range s.tail {
		if c == ' ' || c == 'n' && i > 0 && s.tail[i-1] == '\\' {
			s.out = append(s.out, s.tail[i+1:]...)
			return
		}
	}
}
