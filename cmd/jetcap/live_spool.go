package main

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	// maxBacklog is how many bytes wait for a reader that has stalled: hours of captions.
	maxBacklog = 1 << 20
	// readerPatience is how long a reader may hold up a line, or a run that is told to stop.
	readerPatience = 100 * time.Millisecond
)

// spool keeps a reader that has stalled, such as a pager or a terminal after
// Ctrl-S, from stalling the writer. Each Write is a whole line. While the reader
// keeps up, Write returns once the line is out, so two spools keep their order.
type spool struct {
	out      io.Writer
	overflow func() // if not nil, is told when a stall begins to cost the oldest lines

	mu       sync.Mutex
	lines    [][]byte
	size     int
	emptied  chan struct{} // nil unless lines are being written
	dropping bool
	err      error // out's
}

func (s *spool) Write(line []byte) (int, error) {
	started, overflowed := s.add(slices.Clone(line))
	if overflowed && s.overflow != nil {
		s.overflow()
	}
	if started != nil {
		select {
		case <-started:
		case <-time.After(readerPatience):
		}
	}
	if _, err := s.state(); err != nil {
		return 0, err
	}
	return len(line), nil
}

// add returns emptied if no other line was waiting.
func (s *spool) add(line []byte) (started <-chan struct{}, overflowed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.size+len(line) > maxBacklog && len(s.lines) > 0 {
		s.pop()
		overflowed, s.dropping = overflowed || !s.dropping, true
	}
	s.lines, s.size = append(s.lines, line), s.size+len(line)
	if s.emptied != nil {
		return nil, overflowed
	}
	s.emptied = make(chan struct{})
	go s.empty()
	return s.emptied, overflowed
}

func (s *spool) pop() []byte {
	line := s.lines[0]
	s.lines[0], s.lines, s.size = nil, s.lines[1:], s.size-len(line)
	return line
}

func (s *spool) empty() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.lines) > 0 && s.err == nil {
		line := s.pop()
		s.mu.Unlock()
		_, err := s.out.Write(line)
		s.mu.Lock()
		s.err = err
	}
	close(s.emptied)
	s.lines, s.size, s.emptied, s.dropping = nil, 0, nil, false
}

func (s *spool) state() (emptied <-chan struct{}, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.emptied, s.err
}

// flush waits for the reader to take every line, but only briefly once ctx has
// ended. It reports whether none is left, and why any was not written.
func (s *spool) flush(ctx context.Context) (done bool, err error) {
	if emptied, _ := s.state(); emptied != nil {
		select {
		case <-emptied:
		case <-ctx.Done():
		}
		select {
		case <-emptied:
		case <-time.After(readerPatience):
			return false, nil
		}
	}
	if _, err = s.state(); errors.Is(err, syscall.EPIPE) {
		err = nil // as errUnread
	}
	return true, err
}

// spools stand before a console's two streams, once started.
type spools struct {
	console        *console
	stdout, stderr spool
}

// start comes after any progress bar, which must see the terminal itself.
func (s *spools) start(c *console) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s.console, s.stdout.out, s.stderr.out = c, c.stdout, c.stderr
	s.stdout.overflow = func() { c.logf("standard output is not being read, so its oldest lines are dropped") }
	c.stdout, c.stderr = &s.stdout, &s.stderr
}

// flush gives standard error back for the last message, unless it is still stalled.
func (s *spools) flush(ctx context.Context) error {
	_, err := s.stdout.flush(ctx)
	if done, _ := s.stderr.flush(ctx); done && s.console != nil {
		s.console.mu.Lock()
		defer s.console.mu.Unlock()
		s.console.stderr = s.stderr.out
	}
	return err
}
