package cpu

import "github.com/jetcap/jetcap/runtime/cpu/internal/kernel"

// bandRows is how many rows of a right factor are packed in one step, unless it is a
// transpose. They are few enough for the cache to fetch each one ahead.
const bandRows = 32

// pack lays out a right factor in dst as panels, of which the last is filled with zeros.
func (d *backend) pack(dst []float32, b grid) {
	for step := range d.packSteps(b) {
		d.packStep(dst, b, step)
	}
}

// packSteps returns how many steps pack takes. They may run at once.
func (d *backend) packSteps(b grid) int {
	if b.colStep != 1 {
		return kernel.Pieces(b.cols, d.kernels.Float.Cols)
	}
	return kernel.Pieces(b.rows, bandRows)
}

func (d *backend) packStep(dst []float32, b grid, step int) {
	width := d.kernels.Float.Cols
	if b.colStep != 1 {
		left := step * width
		d.kernels.Transpose(dst[left*b.rows:], width, b.values[left*b.colStep:], b.colStep, min(width, b.cols-left), b.rows)
		return
	}
	top := step * bandRows
	for left := 0; left < b.cols; left += width {
		d.copyPadded(dst[left*b.rows+top*width:], width, b.window(top, left, min(bandRows, b.rows-top), min(width, b.cols-left)))
	}
}
