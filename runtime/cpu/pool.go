package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
)

// spinTime is how long an idle worker polls before it sleeps: longer than the
// gap between two ops, far shorter than that between two frames.
const spinTime = 200 * time.Microsecond

// pool shares out the units of one op at a time. The calling goroutine is
// thread 0, and waits for units rather than for workers, so a worker that is
// slow to wake delays nothing.
//
// Each thread starts on a share of its own, and then helps with the others'. Ops number
// their units down the rows, so a core mostly reads what it wrote in the op before. Reading
// another's is slow where the two share no cache.
type pool struct {
	current atomic.Pointer[job]
	wake    []chan struct{} // one for each worker
	stop    sync.Once
}

type job struct {
	shares      []share // one for each thread
	least, most int64   // units that are taken at a time
	do          func(thread, first, end int)
	left        atomic.Int64 // units that are not done
}

type share struct {
	next atomic.Int64
	end  int64
	_    [48]byte // fills a cache line
}

func newPool(threads int) *pool {
	p := &pool{wake: make([]chan struct{}, threads-1)}
	for i := range p.wake {
		p.wake[i] = make(chan struct{}, 1)
		go p.serve(i+1, p.wake[i])
	}
	return p
}

// run calls do for runs of units. A share's first runs are long, so that the caches serve
// them well. Its last are short, so that the threads finish together.
func (p *pool) run(units, least, most int, do func(thread, first, end int)) {
	threads := min(len(p.wake)+1, kernel.Pieces(units, least))
	if threads <= 1 {
		for first := 0; first < units; first += most {
			do(0, first, min(first+most, units))
		}
		return
	}
	j := &job{shares: make([]share, threads), least: int64(least), most: int64(most), do: do}
	j.left.Store(int64(units))
	for i := range j.shares {
		j.shares[i].next.Store(int64(i * units / threads))
		j.shares[i].end = int64((i + 1) * units / threads)
	}
	p.current.Store(j)
	for _, wake := range p.wake[:threads-1] {
		select {
		case wake <- struct{}{}:
		default: // it has been told already
		}
	}
	j.work(0)
	for polls := 0; j.left.Load() > 0; polls++ {
		relax(polls)
	}
	j.do = nil // the workers keep the job, but must not keep its operands
}

func (j *job) work(thread int) {
	for i := range j.shares {
		s := &j.shares[(thread+i)%len(j.shares)]
		for first := s.next.Load(); first < s.end; first = s.next.Load() {
			end := min(first+min(max((s.end-first)/2, j.least), j.most), s.end)
			if s.next.CompareAndSwap(first, end) {
				j.do(thread, int(first), int(end))
				j.left.Add(first - end)
			}
		}
	}
}

func (p *pool) serve(thread int, wake <-chan struct{}) {
	var last *job
	for range wake {
		for polls, idle := 0, time.Now(); time.Since(idle) < spinTime; polls++ {
			if j := p.current.Load(); j != last {
				j.work(thread)
				last, idle = j, time.Now()
			}
			relax(polls)
		}
	}
}

// relax lets other goroutines run now and then while a thread polls.
func relax(polls int) {
	if polls%1024 == 1023 {
		runtime.Gosched()
	}
}

func (p *pool) close() {
	p.stop.Do(func() {
		for _, wake := range p.wake {
			close(wake)
		}
		p.wake = nil
	})
}
