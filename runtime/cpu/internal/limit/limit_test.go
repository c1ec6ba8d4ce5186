package limit

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/cpu"
	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
	"github.com/jetcap/jetcap/runtime/device"
)

func TestEachLoopDoesTheWorkThatItClaims(t *testing.T) {
	for _, name := range cpu.Kernels() {
		for _, loop := range Loops[name] {
			const turns = 7
			var total int32
			loop.Run(turns, &total)
			if int(total) != turns*loop.MACs {
				t.Errorf("%s did %d multiply-adds, want %d", loop.Name, total, turns*loop.MACs)
			}
		}
	}
}

// SigLIP's image tower.
const layers, tokens, width, hidden = 12, 196, 768, 3072

func noise(n int) []float32 {
	random, x := rand.New(rand.NewPCG(1, 2)), make([]float32, n)
	for i := range x {
		x[i] = float32(random.NormFloat64())
	}
	return x
}

// denseLayers returns a job that runs those of the whole encoder, with the rotating and
// quantizing of their inputs. Each has weights of its own, so that they come from memory.
func denseLayers(dev device.Device) (job func(), macs int) {
	var ops []device.Linear
	for _, s := range [][2]int{{3 * width, width}, {width, width}, {hidden, width}, {width, hidden}} {
		out, in := s[0], s[1]
		x, dst, w := dev.NewMatrix(tokens, in), dev.NewMatrix(tokens, out), quant.QuantizeRows(noise(out*in), out, in)
		dev.Upload(x, noise(tokens*in))
		for range layers {
			ops, macs = append(ops, device.Linear{Dst: dst, X: x, Weights: dev.NewWeights(w)}), macs+tokens*out*in
		}
	}
	return func() {
		for _, op := range ops {
			dev.Linear(op)
		}
	}, macs
}

// tiles returns a job that runs a set's tile for so many multiply-adds, with its operands in the first cache.
func tiles(set *kernel.Set, macs int) func() {
	const blocks, count = width / quant.Block, 3
	k := &set.Int8
	rows := count * k.Rows
	a, strands := make([]kernel.Block, blocks*rows), make([]kernel.Strands, blocks*rows)
	set.Quantize(a, 1, noise(rows*width), k.Range())
	k.Survey(strands, a, len(a), 1)
	panel := kernel.Aligned[byte](k.PanelBytes(width))
	k.Pack(panel, quant.QuantizeRows(noise(k.Cols*width), k.Cols, width), 0)
	factors, dst := noise(k.Cols), kernel.Aligned[float32](rows*k.Cols)
	tile := &kernel.Int8Tile{
		A: &a[0], Strands: &strands[0], Tiles: count, Blocks: blocks, W: &panel[0], Prefetch: &panel[0],
		Scales: &factors[0], Bias: &factors[0], Dst: &dst[0], Stride: k.Cols,
	}
	return func() {
		for range macs / (rows * k.Cols * width) {
			k.Run(tile)
		}
	}
}

// onAllCores returns a job that shares out some multiply-adds.
func onAllCores(macs int, prepare func(macs int) func()) func() {
	var shares []func()
	for range runtime.GOMAXPROCS(0) {
		shares = append(shares, prepare(macs/runtime.GOMAXPROCS(0)))
	}
	return func() {
		var group sync.WaitGroup
		for _, share := range shares {
			group.Go(share)
		}
		group.Wait()
	}
}

func median(x []float64) float64 { return slices.Sorted(slices.Values(x))[len(x)/2] }

// The jobs take turns, and a share is the median over the rounds.
func BenchmarkInt8AgainstItsInstructions(b *testing.B) {
	set := kernel.Supported()[0]
	dev, err := cpu.New(cpu.Options{Kernels: set.Name})
	if err != nil {
		b.Fatal(err)
	}
	defer dev.Close() //nolint:errcheck // It only frees memory.
	dense, macs := denseLayers(dev)
	names, jobs := []string{"layers", "tile"}, []func(){dense, onAllCores(macs, func(n int) func() { return tiles(set, n) })}
	products := len(jobs)
	for _, loop := range Loops[set.Name] {
		names = append(names, loop.Name)
		jobs = append(jobs, onAllCores(macs, func(n int) func() { return func() { loop.Run(n/loop.MACs, new(int32)) } }))
	}
	speeds := make([][]float64, len(jobs))
	for b.Loop() {
		for i, job := range jobs {
			started := time.Now()
			job()
			speeds[i] = append(speeds[i], float64(macs)/time.Since(started).Seconds()/1e9)
		}
	}
	b.Log(dev.Name())
	b.ReportMetric(0, "ns/op")
	for i, name := range names {
		b.ReportMetric(median(speeds[i]), name+"-GMAC/s")
		for product := 0; i >= products && product < products; product++ {
			shares := slices.Clone(speeds[product])
			for round := range shares {
				shares[round] /= speeds[i][round]
			}
			b.ReportMetric(median(shares), names[product]+"/"+name)
		}
	}
}
