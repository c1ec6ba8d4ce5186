package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"

	"github.com/jetcap/jetcap/camera/picture/internal/baseline"
)

// blockSide returns how many pixels a side each block of 8×8 must keep, for the
// picture's shorter side to stay at least shortSide.
func blockSide(size image.Point, shortSide int) int {
	side := 8
	for shortSide > 0 && side > 1 && min(size.X, size.Y)*side/2 >= 8*shortSide {
		side /= 2
	}
	return side
}

// decodeSequential decodes a sequential JPEG in grey or Y'CbCr, with an end marker, to
// blocks of side×side. It returns nil for a rare layout or for any fault, and leaves
// those to image/jpeg, which takes twice as long.
func decodeSequential(data []byte, size image.Point, side int) image.Image {
	l := readJPEGLayout(data)
	components, ok := l.components(data)
	if !ok {
		return nil
	}
	unit := image.Pt(components[0].Across, components[0].Down) // in blocks
	units := image.Pt((size.X-1)/(8*unit.X)+1, (size.Y-1)/(8*unit.Y)+1)
	padded := image.Rect(0, 0, units.X*unit.X*side, units.Y*unit.Y*side)
	bounds := image.Rect(0, 0, (size.X*side+7)/8, (size.Y*side+7)/8)
	var img image.Image
	if len(components) == 1 {
		grey := image.NewGray(padded)
		components[0].Pix, components[0].Stride = grey.Pix, grey.Stride
		img = grey.SubImage(bounds)
	} else {
		ratio, ok := subsampling(components)
		if !ok {
			return nil
		}
		colour := image.NewYCbCr(padded, ratio)
		components[0].Pix, components[0].Stride = colour.Y, colour.YStride
		components[1].Pix, components[1].Stride = colour.Cb, colour.CStride
		components[2].Pix, components[2].Stride = colour.Cr, colour.CStride
		img = colour.SubImage(bounds)
	}
	scan := baseline.Scan{
		Components: components, Units: units, Interval: l.interval, Side: side,
		Data: bytes.TrimSuffix(data[l.scanAt:], []byte{0xff, markerEnd}), Filler: len(l.filler(size)),
	}
	if !scan.Decode() {
		return nil
	}
	return img
}

// subsampling takes three components.
func subsampling(c []baseline.Component) (image.YCbCrSubsampleRatio, bool) {
	luma, cb, cr := c[0], c[1], c[2]
	ratio, ok := map[image.Point]image.YCbCrSubsampleRatio{
		{cb.Across, cb.Down}:         image.YCbCrSubsampleRatio444,
		{2 * cb.Across, cb.Down}:     image.YCbCrSubsampleRatio422,
		{cb.Across, 2 * cb.Down}:     image.YCbCrSubsampleRatio440,
		{2 * cb.Across, 2 * cb.Down}: image.YCbCrSubsampleRatio420,
	}[image.Pt(luma.Across, luma.Down)]
	return ratio, ok && cb.Across == cr.Across && cb.Down == cr.Down
}

// components finds the tables of each component, if one scan holds them all in their order.
func (l *jpegLayout) components(data []byte) (list []baseline.Component, ok bool) {
	count := int(l.frame[5])
	if count != 1 && count != 3 || len(l.frame) != 6+3*count || len(l.scan) != 4+2*count || int(l.scan[0]) != count {
		return nil, false
	}
	tables, ok := readJPEGTables(data[:l.scanAt])
	for i := range count {
		frame, scan := l.frame[6+3*i:], l.scan[1+2*i:]
		c := baseline.Component{
			Across: int(frame[1] >> 4), Down: int(frame[1] & 15), Steps: tables.steps[frame[2]],
			DC: tables.codes[scan[1]>>4], AC: tables.codes[acTable|scan[1]&15],
		}
		if count == 1 { // a scan of one component has one block to a unit, whatever the frame says
			c.Across, c.Down = 1, 1
		}
		ok = ok && frame[0] == scan[0] && c.Across > 0 && c.Down > 0 && c.Steps != nil && c.DC != nil && c.AC != nil
		list = append(list, c)
	}
	return list, ok
}

// jpegTables holds the tables by their numbers, which for Huffman tables include their class.
type jpegTables struct {
	steps map[byte][]int
	codes map[byte]*baseline.Codes
}

func readJPEGTables(header []byte) (t jpegTables, ok bool) {
	t, ok = jpegTables{map[byte][]int{}, map[byte]*baseline.Codes{}}, true
	for s := range jpegSegments(header) {
		switch s.code {
		case markerSteps:
			ok = ok && t.readSteps(s.body)
		case markerHuffman:
			left := len(s.body)
			for table := range huffmanTables(s.body) {
				codes := baseline.NewCodes(table.counts, table.symbols, table.number&acTable != 0)
				t.codes[table.number], ok = codes, ok && codes != nil
				left -= 1 + len(table.counts) + len(table.symbols)
			}
			ok = ok && left == 0
		}
	}
	return t, ok
}

// readSteps reads quantization tables, each of 64 values of one or two bytes.
func (t jpegTables) readSteps(body []byte) bool {
	for len(body) > 0 {
		width := 1 + int(body[0]>>4)
		if width > 2 || len(body) < 1+64*width {
			return false
		}
		var steps []int
		for value := range slices.Chunk(body[1:][:64*width], width) {
			step := int(value[0])
			if width == 2 {
				step = int(binary.BigEndian.Uint16(value))
			}
			steps = append(steps, step)
		}
		t.steps[body[0]&15], body = steps, body[1+64*width:]
	}
	return true
}
