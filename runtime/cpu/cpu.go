// Package cpu runs the networks on the host's cores, with assembly kernels
// chosen at run time.
package cpu

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/jetcap/jetcap/internal/option"
	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
	"github.com/jetcap/jetcap/runtime/device"
	"github.com/jetcap/jetcap/runtime/device/plain"
)

// MaxThreads is the most threads that a device accepts.
const MaxThreads = 256

// Options configure [New].
type Options struct {
	// Threads is the number of cores to use; 0 means all.
	Threads int
	// Kernels names one of [Kernels]. By default it is $JETCAP_KERNELS, or
	// else the fastest set that passes its self-check.
	Kernels string
	// Warn, if not nil, is told of each set that fails its self-check.
	Warn func(error)
}

// backend implements [device.Trainer]. It shares its memory and its cheapest
// ops with the plain device.
type backend struct {
	plain.Device
	kernels *kernel.Set
	pool    *pool
	scratch []scratch // one for each thread

	weights, matrices arena

	// Scratch memory that all threads share. It grows to fit the largest op.
	input  [2]quantized // and its rounding errors
	panels []float32
	spare  device.Matrix
	merges plain.Matching
}

var _ device.Trainer = (*backend)(nil)

// scratch is the memory of one thread.
type scratch struct {
	int8Tile  kernel.Int8Tile
	floatTile kernel.FloatTile
	mask      kernel.Mask
	pairing   kernel.Pairing
	edge      []float32 // a tile that hangs over the edge of its matrix
	strip     []float32 // packed rows of a product's left factor
	panels    []float32
	values    []float32 // an op's own
	tokens    []int
	counting  []int    // 0, 1, 2 and so on
	_         [64]byte // keeps neighbours off each other's cache lines
}

// Kernels lists the kernel sets that this processor supports, fastest first.
func Kernels() []string {
	var names []string
	for _, set := range kernel.Supported() {
		names = append(names, set.Name)
	}
	return names
}

// New starts a device. Close it to end its threads and free its memory.
func New(opts Options) (device.Trainer, error) {
	if opts.Threads < 0 || opts.Threads > MaxThreads {
		return nil, fmt.Errorf("cannot use %d threads: give 1 to %d, or 0 for all cores", opts.Threads, MaxThreads)
	}
	if opts.Threads == 0 {
		opts.Threads = min(runtime.GOMAXPROCS(0), MaxThreads)
	}
	if opts.Kernels == "" {
		opts.Kernels = os.Getenv("JETCAP_KERNELS")
	}
	set, err := choose(kernel.Supported(), opts)
	if err != nil {
		return nil, err
	}
	d := &backend{
		Device:  plain.New(set.Int8.Range()),
		kernels: set,
		pool:    newPool(opts.Threads),
		scratch: make([]scratch, opts.Threads),
		weights: arena{huge: true},
	}
	d.ScaleWith(func(n int, do func(int)) { d.each(n, func(_ *scratch, i int) { do(i) }) })
	return d, nil
}

func choose(sets []*kernel.Set, opts Options) (*kernel.Set, error) {
	for _, set := range sets {
		if opts.Kernels != "" && !strings.EqualFold(opts.Kernels, set.Name) {
			continue
		}
		err := set.Check()
		switch {
		case err == nil:
			return set, nil
		case opts.Kernels != "":
			return nil, fmt.Errorf("self-check failed: %w", err)
		case opts.Warn != nil:
			opts.Warn(fmt.Errorf("self-check failed, so slower kernels are used: %w", err))
		}
	}
	return nil, option.Invalidf("Kernels", "this processor cannot run the kernels %q: choose from %s", opts.Kernels, strings.Join(Kernels(), ", "))
}

// Name implements [device.Device].
func (d *backend) Name() string { return "cpu/" + d.kernels.Name }

// Close implements [device.Device].
func (d *backend) Close() error {
	d.pool.close()
	return errors.Join(d.weights.release(), d.matrices.release())
}

// upTo returns the numbers from 0 up to n.
func (s *scratch) upTo(n int) []int {
	for len(s.counting) < n {
		s.counting = append(s.counting, len(s.counting))
	}
	return s.counting[:n]
}

// grow returns n values of *buffer, which it first replaces if too short.
func grow(buffer *[]float32, n int) []float32 {
	if len(*buffer) < n {
		*buffer = kernel.Aligned[float32](n)
	}
	return (*buffer)[:n]
}
