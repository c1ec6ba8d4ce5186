package cpu

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
	"github.com/jetcap/jetcap/runtime/device/opcases"
)

func TestOpsMatchTheSpecification(t *testing.T) {
	for i, kernels := range Kernels() {
		for _, threads := range []int{3, 1} {
			// Threads are the same for every set, and an emulator has time for one.
			if threads == 1 && i > 0 || testing.Short() && (threads == 1 || i > 0) {
				continue
			}
			t.Run(fmt.Sprintf("%s/%d threads", kernels, threads), func(t *testing.T) {
				dev, err := New(Options{Kernels: kernels, Threads: threads})
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { _ = dev.Close() })
				opcases.Run(t, dev)
				opcases.RunTraining(t, dev)
			})
		}
	}
}

func TestFaultyKernelsArePassedOverAloud(t *testing.T) {
	faulty := *kernel.Portable
	faulty.Name, faulty.Int8.Run = "faulty", func(*kernel.Int8Tile) {}
	sets := []*kernel.Set{&faulty, kernel.Portable}

	var warning error
	set, err := choose(sets, Options{Warn: func(err error) { warning = err }})
	if set != kernel.Portable || err != nil || warning == nil || !strings.Contains(warning.Error(), "faulty int8 GEMM") {
		t.Errorf("chose %v with error %v and warning %v", set, err, warning)
	}
	if _, err := choose(sets, Options{Kernels: "faulty"}); err == nil {
		t.Error("kernels that were asked for by name were swapped for others")
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, opts := range []Options{{Threads: -1}, {Threads: MaxThreads + 1}, {Kernels: "mmx"}} {
		if _, err := New(opts); err == nil {
			t.Errorf("%+v was accepted", opts)
		}
	}
}

func TestPoolRunsEachUnitOnceAndNeverTwoOnAThread(t *testing.T) {
	const threads = 4
	p := newPool(threads)
	defer p.close()
	var busy [threads]atomic.Bool
	for round := range 500 {
		runs, least, most := make([]int, round%41), 1+round%3, 3+round%7
		p.run(len(runs), least, most, func(thread, first, end int) {
			if busy[thread].Swap(true) {
				t.Errorf("thread %d has two runs", thread)
			}
			if end-first > most {
				t.Errorf("round %d: a run has %d units, not at most %d", round, end-first, most)
			}
			for unit := first; unit < end; unit++ {
				runs[unit]++
			}
			busy[thread].Store(false)
		})
		for unit, n := range runs {
			if n != 1 {
				t.Fatalf("round %d: unit %d ran %d times", round, unit, n)
			}
		}
	}
}
