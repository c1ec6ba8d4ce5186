package picture

import (
	"fmt"
	"image"
	"image/color"
)

// PixelFormat is the layout of a [Raw] frame, named by its V4L2 code.
type PixelFormat string

// The layouts that a [Raw] frame can have.
const (
	YUYV PixelFormat = "YUYV" // 4:2:2, packed as Y Cb Y Cr
	UYVY PixelFormat = "UYVY" // 4:2:2, packed as Cb Y Cr Y
	NV12 PixelFormat = "NV12" // 4:2:0, a Y plane and a plane of Cb Cr pairs
	YU12 PixelFormat = "YU12" // 4:2:0, a Y plane, then Cb and Cr planes of half its stride
	Grey PixelFormat = "GREY" // Y alone
	RGB  PixelFormat = "RGB3" // packed as R G B
	BGR  PixelFormat = "BGR3" // packed as B G R
)

// RowBytes returns the length of an unpadded row of the first plane, or 0 for
// an unknown format.
func (f PixelFormat) RowBytes(width int) int {
	switch f {
	case YUYV, UYVY:
		return 2 * (width + width&1)
	case NV12, YU12:
		return width + width&1
	case Grey:
		return width
	case RGB, BGR:
		return 3 * width
	}
	return 0
}

// Raw is an uncompressed camera frame, as the driver laid it out.
type Raw struct {
	Format        PixelFormat
	Width, Height int
	Stride        int  // bytes from one row of the first plane to the next
	Limited       bool // black is 16 and white 235, not 0 and 255
	BT709         bool // Y'CbCr follows BT.709, not BT.601
	Pix           []byte
}

// Len returns how many bytes Pix must hold.
func (m *Raw) Len() int {
	if m.Format == NV12 || m.Format == YU12 {
		return m.Stride * (m.Height + (m.Height+1)/2)
	}
	return m.Stride*(m.Height-1) + m.Format.RowBytes(m.Width)
}

// NewRGB returns a black picture in packed RGB, whose Pix a [Resizer] can fill.
func NewRGB(width, height int) *Raw {
	return &Raw{Format: RGB, Width: width, Height: height, Stride: 3 * width, Pix: make([]byte, 3*width*height)}
}

// Check returns an error unless the fields describe a whole frame.
func (m *Raw) Check() error {
	if err := checkSize(m.Width, m.Height); err != nil {
		return err
	}
	switch row := m.Format.RowBytes(m.Width); {
	case row == 0:
		return fmt.Errorf("%w: pixel format %q", ErrUnsupported, m.Format)
	case m.Stride < row || m.Stride > MaxBytes:
		return fmt.Errorf("a stride of %d bytes does not suit %d pixels of %s", m.Stride, m.Width, m.Format)
	case len(m.Pix) < m.Len():
		return fmt.Errorf("%w %s frame: %d of %d bytes", ErrTruncated, m.Format, len(m.Pix), m.Len())
	}
	return nil
}

// ColorModel implements [image.Image].
func (m *Raw) ColorModel() color.Model { return color.RGBAModel }

// Bounds implements [image.Image].
func (m *Raw) Bounds() image.Rectangle { return image.Rect(0, 0, m.Width, m.Height) }

// At implements [image.Image]. It takes the nearest chroma sample, where a
// [Resizer] interpolates.
func (m *Raw) At(x, y int) color.Color {
	if !image.Pt(x, y).In(m.Bounds()) {
		return color.RGBA{}
	}
	var r, g, b byte
	switch m.Format {
	case Grey, RGB, BGR:
		r, g, b = m.direct(m.Pix[y*m.Stride:], x)
	default:
		luma, lumaStep := m.luma(y)
		cb, cr, step := m.chroma(y)
		r, g, b = m.colours().rgb(luma[x*lumaStep], cb[x/2*step], cr[x/2*step])
	}
	return color.RGBA{r, g, b, 0xff}
}

func (m *Raw) colours() *Colours {
	switch {
	case m.BT709 && m.Limited:
		return video709Colours
	case m.BT709:
		return full709Colours
	case m.Limited:
		return video601Colours
	}
	return jpegColours
}

// direct reads pixel x from a row in a format without chroma.
func (m *Raw) direct(row []byte, x int) (r, g, b byte) {
	switch m.Format {
	case RGB:
		r, g, b = row[3*x], row[3*x+1], row[3*x+2]
	case BGR:
		b, g, r = row[3*x], row[3*x+1], row[3*x+2]
	default:
		r, g, b = row[x], row[x], row[x]
	}
	if m.Limited {
		return fullLuma[r], fullLuma[g], fullLuma[b]
	}
	return r, g, b
}

// fullLuma maps the limited range to the full one.
var fullLuma = func() (table [256]byte) {
	for v := range table {
		table[v], _, _ = video601Colours.rgb(byte(v), 128, 128)
	}
	return table
}()

// luma returns row y's luma samples, which lie step bytes apart.
func (m *Raw) luma(y int) (samples []byte, step int) {
	row := m.Pix[y*m.Stride:]
	switch m.Format {
	case YUYV:
		return row, 2
	case UYVY:
		return row[1:], 2
	}
	return row, 1
}

// chroma returns row y's chroma samples, which lie step bytes apart.
func (m *Raw) chroma(y int) (cb, cr []byte, step int) {
	switch m.Format {
	case YUYV:
		return m.Pix[y*m.Stride+1:], m.Pix[y*m.Stride+3:], 4
	case UYVY:
		return m.Pix[y*m.Stride:], m.Pix[y*m.Stride+2:], 4
	case NV12:
		row := m.Pix[(m.Height+y/2)*m.Stride:]
		return row, row[1:], 2
	}
	row := m.Pix[m.Height*m.Stride+y/2*(m.Stride/2):]
	return row, row[(m.Height+1)/2*(m.Stride/2):], 1
}

func (r *rowReader) readRaw(m *Raw, y int) {
	if m.Format == Grey || m.Format == RGB || m.Format == BGR {
		row := m.Pix[y*m.Stride:]
		for x := range r.row {
			r.row[x] = rgb(m.direct(row, x))
		}
		return
	}
	luma, lumaStep := m.luma(y)
	if lumaStep > 1 {
		r.luma = sized(r.luma, m.Width)
		for x := range r.luma {
			r.luma[x] = luma[x*lumaStep]
		}
		luma = r.luma
	}
	cb, cr, step := m.chroma(y)
	c := chromaRow{samples: (m.Width + 1) / 2, step: step, halfX: true, halfY: m.Format == NV12 || m.Format == YU12}
	farCb, farCr := cb, cr
	if c.halfY {
		farCb, farCr, _ = m.chroma(farRow(y, 0, m.Height))
	}
	r.cb = r.upsample(r.cb, cb, farCb, c)
	r.cr = r.upsample(r.cr, cr, farCr, c)
	m.colours().convert(r.row, luma, r.cb, r.cr)
}
