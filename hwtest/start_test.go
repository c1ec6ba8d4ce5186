//go:build cuda

package hwtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jetcap/jetcap/board"
	"github.com/jetcap/jetcap/runtime/cuda"
)

// startVariable tells a child process to start the GPU, and where scratch is.
const startVariable = "JETCAP_TEST_START"

// TestStart opens the GPU as jetcap does. Each start has a process to itself, so
// that it finds nothing warm and its memory is its own.
func TestStart(t *testing.T) {
	if dir := os.Getenv(startVariable); dir != "" {
		scratch = dir
		cells := start(t)
		must(t, os.WriteFile(filepath.Join(dir, "start.txt"), []byte(cells), 0o644))
		return
	}
	openModel(t) // Generating it is no part of a start.
	section("Start", "Two starts with the self-check on, of which the first has empty caches. Memory is from before opening the GPU "+
		"to after one caption, with "+shapes()+". Other programs move the drop in available memory too.")
	table("Start", "Tier", "Opening, ms", "Drop in available MB", "Peak resident MB", "Allocated MB", "Warnings")
	for _, name := range []string{"first", "second"} {
		t.Run(name, func(t *testing.T) { row(name, startChild(t)) })
	}
}

// startChild returns what start does, from a new process.
func startChild(t *testing.T) string {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestStart$", "-report=", fmt.Sprint("-full=", *fullSize))
	child.Env = append(os.Environ(), startVariable+"="+scratch, "CUDA_CACHE_PATH="+filepath.Join(scratch, "compiled"))
	out, err := child.CombinedOutput()
	if errors.Is(err, syscall.ENOEXEC) {
		t.Skip("cannot start a program of this architecture")
	}
	if _, rest, failed := strings.Cut(string(out), "- `TestStart`: "); failed {
		first, _, _ := strings.Cut(rest, "\n")
		err = errors.New(first)
	}
	must(t, err)
	cells, err := os.ReadFile(filepath.Join(scratch, "start.txt"))
	must(t, err)
	return string(cells)
}

// start opens the GPU and captions a frame, and returns the cells of its row.
func start(t *testing.T) string {
	file, enc := openModel(t)
	var warnings []string
	warn := func(err error) {
		if !errors.Is(err, cuda.ErrUnchecked) {
			warnings = append(warnings, err.Error())
		}
	}
	before, err := board.Host.AvailableMemory()
	must(t, err)
	started := time.Now()
	dev, err := cuda.New(cuda.Options{CacheDir: scratch, Warn: warn})
	must(t, err)
	took := fmt.Sprint(time.Since(started).Milliseconds())
	if emulated() {
		took = "not measured"
	}
	load(t, dev, file, enc).time(frame())
	after, err := board.Host.AvailableMemory()
	must(t, err)
	cells := fmt.Sprintf("%s | %s | %d | %d | %d | %s", dev.Tier(), took, (before-after)/1e6, peakResident(t)/1e6, dev.Allocated()/1e6, strings.Join(warnings, "; "))
	must(t, dev.Close())
	return cells
}

// peakResident returns bytes. Unlike getrusage, it leaves out the parent's peak.
func peakResident(t *testing.T) (size int64) {
	status, err := os.ReadFile("/proc/self/status")
	must(t, err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(rest, &size)
	must(t, err)
	return size << 10
}
