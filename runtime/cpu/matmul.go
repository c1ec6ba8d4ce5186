package cpu

import (
	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
	"github.com/jetcap/jetcap/runtime/device"
)

// A thread works on a block of the result. It goes through the inner dimension in runs
// of blockDepth, so that a panel of the right factor fits in the first cache
// and the rows of the left one in the second.
const (
	blockTiles  = 16 // tiles down a block
	blockPanels = 64 // and across
	blockDepth  = 256
)

// packedAtOnce is about the most of a right factor that is packed at once, so that a
// wide one, such as a table of words, is not in memory twice.
const packedAtOnce = 1 << 18

// MatMul implements [device.Device].
func (d *backend) MatMul(op device.MatMul) { d.matMul(&op, nil) }

// epilogue changes the part of a product's row r that starts at a column, while that is in cache.
type epilogue func(part []float32, r, left int)

// matMul may be given no epilogue.
func (d *backend) matMul(op *device.MatMul, finish epilogue) {
	dst, a, b := view(op.Dst), view(op.A).transposeIf(op.TransposeA), view(op.B).transposeIf(op.TransposeB)
	width := blockPanels * d.kernels.Float.Cols
	width *= max(packedAtOnce/(width*max(b.rows, 1)), 1)
	for left := 0; left < b.cols; left += width {
		cols := min(width, b.cols-left)
		d.packAndMultiply(op, dst.window(0, left, dst.rows, cols), a, b.window(0, left, b.rows, cols), func(block grid, top, from int) {
			for r := 0; finish != nil && r < block.rows; r++ {
				finish(block.row(r), top+r, left+from)
			}
		})
	}
}

// packAndMultiply sets or adds to dst the product of a and b, on all threads, and tells of each
// block when it is done.
func (d *backend) packAndMultiply(op *device.MatMul, dst, a, b grid, done func(block grid, top, left int)) {
	k := &d.kernels.Float
	panels := kernel.Pieces(b.cols, k.Cols)
	packed := grow(&d.panels, panels*b.rows*k.Cols)
	d.each(d.packSteps(b), func(_ *scratch, step int) { d.packStep(packed, b, step) })

	// Few rows get narrow blocks.
	tiles, threads := kernel.Pieces(dst.rows, k.Rows), len(d.scratch)
	across := max(kernel.Pieces(panels, blockPanels), kernel.Pieces(threads*blockTiles, max(tiles, 1)))
	cut := blocking{min(threads, tiles/blockTiles), k.Rows, kernel.Pieces(panels, across) * k.Cols, a.cols}
	d.eachBlock(dst, cut, func(s *scratch, column grid, top, left int) {
		for r := 0; r < column.rows; r += blockTiles * k.Rows {
			block := column.window(r, 0, min(blockTiles*k.Rows, column.rows-r), column.cols)
			d.multiply(s, k, block, a.window(top+r, 0, block.rows, a.cols), packed[left*b.rows:], op.Scale, op.Accumulate)
			done(block, top+r, left)
		}
	})
}

// multiply sets or adds to dst the product of a and packed panels, on one thread.
func (d *backend) multiply(s *scratch, k *kernel.FloatKernel, dst, a grid, packed []float32, scale float32, accumulate bool) {
	t := &s.floatTile
	whole := a.rows / k.Rows * k.Rows
	if a.colStep == 1 && 0 < whole && whole < a.rows { // so that only the last rows are copied
		d.multiply(s, k, dst.window(whole, 0, a.rows-whole, dst.cols), a.window(whole, 0, a.rows-whole, a.cols), packed, scale, accumulate)
		dst.rows, a.rows = whole, whole
	}
	for from := 0; from < a.cols; from += blockDepth {
		strip := d.wholeTiles(s, a.window(0, from, a.rows, min(blockDepth, a.cols-from)), k.Rows)
		*t = kernel.FloatTile{
			RowStep: strip.rowStep, DepthStep: strip.colStep, Depth: strip.cols,
			Scale: scale, Accumulate: accumulate || from > 0,
		}
		for left := 0; left < dst.cols; left += k.Cols {
			t.B = &packed[left*a.cols+from*k.Cols]
			top := 0
			if whole > 0 && left+k.Cols <= dst.cols {
				t.A, t.Tiles, t.Dst, t.Stride = &strip.values[0], whole/k.Rows, &dst.values[left], dst.rowStep
				k.Run(t)
				top = whole
			}
			for ; top < dst.rows; top += k.Rows {
				d.atEdge(s, &dst, top, left, k.Rows, k.Cols, t.Accumulate, func(tile *float32) {
					t.A, t.Tiles, t.Dst, t.Stride = &strip.values[top*strip.rowStep], 1, tile, k.Cols
					k.Run(t)
				})
			}
		}
	}
}

// wholeTiles returns a, or a copy of it with zero rows up to a whole number of tiles. A
// transpose is always copied, since each of its steps would be to another page.
func (d *backend) wholeTiles(s *scratch, a grid, tileRows int) grid {
	rows := kernel.Pieces(a.rows, tileRows) * tileRows
	if a.colStep == 1 && rows == a.rows {
		return a
	}
	strip := grow(&s.strip, rows*a.cols)
	if a.colStep != 1 {
		d.copyPadded(strip, rows, a.transposeIf(true))
		return grid{strip, rows, a.cols, 1, rows}
	}
	d.copyPadded(strip, a.cols, a)
	clear(strip[a.rows*a.cols:])
	return grid{strip, rows, a.cols, a.cols, 1}
}
