package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func TestAStalledReaderGetsTheNewestLinesWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const lineSize, kept, sent = 1 << 10, maxBacklog >> 10, 3 * maxBacklog >> 10
		line := func(i int) string { return fmt.Sprintf("%0*d\n", lineSize-1, i) }
		reader, writer := io.Pipe()
		var stderr strings.Builder
		c := &console{stdout: writer, stderr: &stderr}
		var spooled spools
		spooled.start(c)
		want := line(0) // which was on its way
		for i := range sent {
			if fmt.Fprint(c.stdout, line(i)); i >= sent-kept {
				want += line(i)
			}
		}
		go func() { writer.CloseWithError(spooled.flush(t.Context())) }()
		if got, err := io.ReadAll(reader); string(got) != want || err != nil {
			t.Errorf("got %d bytes and %v, want the first line and the last %d", len(got), err, kept)
		}
		if strings.Count(stderr.String(), "dropped") != 1 {
			t.Errorf("the user was told %q", &stderr)
		}
	})
}

func TestSpooledStreamsKeepTheirOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var both strings.Builder
		c := &console{stdout: &both, stderr: &both}
		new(spools).start(c)
		for range 100 {
			c.logf("notice")
			fmt.Fprintln(c.stdout, "caption")
		}
		if both.String() != strings.Repeat("jetcap: notice\ncaption\n", 100) {
			t.Errorf("got %q", &both)
		}
	})
}

func TestFlushGivesUpOnlyWhenStoppedAndReportsALateFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		s := &spool{out: writer}
		fmt.Fprintln(s, "caption")
		stopped, stop := context.WithCancel(t.Context())
		stop()
		if done, err := s.flush(stopped); done || err != nil {
			t.Errorf("got %t and %v from a stalled reader", done, err)
		}
		time.AfterFunc(time.Hour, func() { reader.CloseWithError(syscall.ENOSPC) })
		_, flushErr := s.flush(t.Context())
		if _, err := fmt.Fprintln(s, "caption"); !errors.Is(flushErr, syscall.ENOSPC) || !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("got %v and then %v", flushErr, err)
		}
	})
}
