package cpu

import (
	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
	"github.com/jetcap/jetcap/runtime/device"
	"github.com/jetcap/jetcap/runtime/device/plain"
)

// grid is a matrix in host memory. One of its steps is 1, so that it can stand
// for a transpose without a copy.
type grid struct {
	values           []float32
	rows, cols       int
	rowStep, colStep int
}

func view(m device.Matrix) grid { return grid{plain.Values(m), m.Rows, m.Cols, m.Stride, 1} }

func (g grid) transposeIf(transpose bool) grid {
	if transpose {
		return grid{g.values, g.cols, g.rows, g.colStep, g.rowStep}
	}
	return g
}

func (g grid) window(top, left, rows, cols int) grid {
	return grid{g.values[top*g.rowStep+left*g.colStep:], rows, cols, g.rowStep, g.colStep}
}

// row is only for a grid whose colStep is 1.
func (g *grid) row(r int) []float32 { return g.values[r*g.rowStep:][:g.cols] }

// listed is only for such a grid too.
func (g *grid) listed(rows []int) kernel.Rows {
	return kernel.Rows{Values: g.values, Stride: g.rowStep, List: rows}
}

// atEdge runs a kernel on a padded copy of a tile of rows×cols that hangs over
// the edge of g, and takes back the part that is inside.
func (d *backend) atEdge(s *scratch, g *grid, top, left, rows, cols int, accumulate bool, run func(tile *float32)) {
	inside := g.window(top, left, min(rows, g.rows-top), min(cols, g.cols-left))
	padded := grow(&s.edge, rows*cols)
	if accumulate {
		clear(padded)
		d.copyPadded(padded, cols, inside)
	}
	run(&padded[0])
	d.kernels.CopyRows(inside.values, inside.rowStep, padded, cols, inside.rows, inside.cols)
}

// copyPadded copies g, whose colStep is 1, to dst row by row, each padded with zeros to width.
func (d *backend) copyPadded(dst []float32, width int, g grid) {
	if g.cols < width {
		clear(dst[:g.rows*width])
	}
	d.kernels.CopyRows(dst, width, g.values, g.rowStep, g.rows, g.cols)
}
