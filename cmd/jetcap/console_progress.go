package main

import (
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progress shows how far a stage has come.
func (c *console) progress(stage string, done, total int) {
	c.advance(stage, int64(done), int64(total), false)
}

// download shows how much of a download has arrived.
func (c *console) download(what string, done, total int64) {
	c.advance("downloading "+what, done, total, true)
}

func (c *console) advance(stage string, done, total int64, bytes bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.meter == nil || c.meter.stage != stage {
		c.meter.clear()
		c.meter = c.newMeter(stage, done, total, bytes)
	}
	if c.meter.set(c.stderr, done, total); done >= total {
		c.meter.clear()
		c.meter = nil
	}
}

func (c *console) endProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.meter.clear()
	c.meter = nil
}

// meter is a bar on a terminal, and a plain line now and then anywhere else.
type meter struct {
	stage         string
	bar           *progressbar.ProgressBar
	bytes         bool
	first         int64 // what was done at the start
	started, told time.Time
}

const lineEvery = 20 * time.Second

func (c *console) newMeter(stage string, done, total int64, bytes bool) *meter {
	m := &meter{stage: stage, bytes: bytes, first: done, started: time.Now(), told: time.Now()}
	switch {
	case c.terminal:
		rate := progressbar.OptionShowIts()
		if bytes {
			rate = progressbar.OptionShowBytes(true)
		}
		m.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(c.stderr), progressbar.OptionSetDescription(stage),
			rate, progressbar.OptionShowCount(), progressbar.OptionFullWidth(),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	case bytes:
		fmt.Fprintf(c.stderr, "jetcap: %s (%.0f MB)\n", stage, float64(total)/1e6)
	}
	return m
}

func (m *meter) set(w io.Writer, done, total int64) {
	if m.bar != nil {
		_ = m.bar.Set64(done) // a bar that cannot be drawn is no reason to stop
		return
	}
	if time.Since(m.told) >= lineEvery && done > m.first {
		rate := float64(done-m.first) / time.Since(m.started).Seconds()
		count := fmt.Sprintf("%d of %d, %.2f/s", done, total, rate)
		if m.bytes {
			count = fmt.Sprintf("%.1f MB/s", rate/1e6)
		}
		fmt.Fprintf(w, "jetcap: %s: %d%%, %s, %v left\n", m.stage, 100*done/total, count, time.Duration(float64(total-done)/rate)*time.Second)
		m.told = time.Now()
	}
}

func (m *meter) clear() {
	if m != nil && m.bar != nil {
		_ = m.bar.Clear()
	}
}
