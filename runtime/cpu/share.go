package cpu

import (
	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
	"github.com/jetcap/jetcap/runtime/device"
)

// each calls f for every i in [0, n), on all threads, and waits.
func (d *backend) each(n int, f func(s *scratch, i int)) {
	d.pool.run(n, 1, 1, func(thread, i, _ int) { f(&d.scratch[thread], i) })
}

// eachRow calls f for every row of m, giving a thread enough rows at a time to
// be worth its while.
func (d *backend) eachRow(m device.Matrix, f func(s *scratch, r int)) {
	const leastValues = 8192
	d.pool.run(m.Rows, kernel.Pieces(leastValues, max(m.Cols, 1)), m.Rows, func(thread, first, end int) {
		for r := first; r < end; r++ {
			f(&d.scratch[thread], r)
		}
	})
}

// blocking cuts a product into bands of rows, and each band into columns of tiles.
type blocking struct {
	bands         int
	height, width int // of a tile
	depth         int
}

// eachBlock calls f, on all threads, for blocks that cover dst: some tiles of one column.
func (d *backend) eachBlock(dst grid, b blocking, f func(s *scratch, block grid, top, left int)) {
	const leastMACs = 1 << 18
	tiles, columns := kernel.Pieces(dst.rows, b.height), kernel.Pieces(dst.cols, b.width)
	inBand := kernel.Pieces(tiles, max(b.bands, 1)) // but the last may have fewer
	units := tiles * columns
	d.pool.run(units, kernel.Pieces(leastMACs, b.height*b.width*b.depth), units, func(thread, first, end int) {
		for first < end {
			above := first / (inBand * columns) * inBand
			tall, at := min(inBand, tiles-above), first-above*columns
			count := min(end-first, tall-at%tall)
			top, left := (above+at%tall)*b.height, at/tall*b.width
			f(&d.scratch[thread], dst.window(top, left, min(count*b.height, dst.rows-top), min(b.width, dst.cols-left)), top, left)
			first += count
		}
	})
}
