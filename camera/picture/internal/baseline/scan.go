// Package baseline decodes the scan of a sequential JPEG (ITU-T T.81) whole, or at a
// half, a quarter or an eighth of its size, from the lowest frequencies of each block.
//
// It is strict, and gives no reason for a failure: its caller has image/jpeg for that.
package baseline

import (
	"bytes"
	"image"
)

// Component is one plane of a picture.
type Component struct {
	Across, Down int   // its blocks in a unit
	Steps        []int // its quantization table, in zigzag order
	DC, AC       *Codes
	Pix          []byte // the result, with room for whole units
	Stride       int

	transform transform
	level     int32 // the last block's DC coefficient
}

// Scan is the coded data of all of a picture's components.
type Scan struct {
	Components []Component
	Units      image.Point // the minimum coded units across and down
	Interval   int         // the units between restart markers, or 0
	Data       []byte      // without the end marker
	Filler     int         // how many zero bytes may stand for data that is missing at the end
	Side       int         // the pixels a side that each block becomes: 1, 2, 4 or 8
}

// Decode fills in the components' pixels, and reports whether the data was sound.
func (s *Scan) Decode() bool {
	for i := range s.Components {
		s.Components[i].transform = newTransform(s.Components[i].Steps, s.Side)
	}
	const firstRestart = 0xd0
	total, rest := s.Units.X*s.Units.Y, s.Data
	interval := total
	if s.Interval > 0 {
		interval = s.Interval
	}
	buffer := make([]byte, 0, len(rest)/((total-1)/interval+1)+s.Filler+maxBlockBytes)
	for first, turn := 0, byte(0); first < total; first, turn = first+interval, (turn+1)%8 {
		var marker byte
		buffer, marker, rest = unstuff(buffer[:0], rest)
		last := first+interval >= total
		if last {
			buffer = append(buffer, make([]byte, s.Filler)...)
		}
		end := 8 * len(buffer)
		buffer = append(buffer, make([]byte, maxBlockBytes)...)
		r := bitReader{data: buffer}
		for i := range s.Components {
			s.Components[i].level = 0
		}
		for unit := first; unit < min(first+interval, total); unit++ {
			if !s.decodeUnit(&r, end, unit%s.Units.X, unit/s.Units.X) {
				return false
			}
		}
		if !last && (marker != firstRestart+turn || end-r.consumed() >= 8) {
			return false
		}
	}
	return true
}

// decodeUnit fails if the unit runs past the bit end.
func (s *Scan) decodeUnit(r *bitReader, end, x, y int) bool {
	for i := range s.Components {
		c := &s.Components[i]
		for down := range c.Down {
			for across := range c.Across {
				if !r.readBlock(c.DC, c.AC) || r.consumed() > end {
					return false
				}
				c.level += r.block[0]
				r.block[0] = c.level
				at := (y*c.Down+down)*c.Stride + x*c.Across + across
				c.transform.apply(c.Pix[at*s.Side:], c.Stride, &r.block)
			}
		}
	}
	return true
}

// unstuff appends to dst the data before the next marker, without the zero that follows
// each 0xff in it. The marker's code is 0 if there is none.
func unstuff(dst, data []byte) (_ []byte, marker byte, rest []byte) {
	for {
		at := bytes.IndexByte(data, 0xff)
		if at < 0 {
			return append(dst, data...), 0, nil
		}
		if at+1 < len(data) && data[at+1] == 0 {
			dst, data = append(dst, data[:at+1]...), data[at+2:]
			continue
		}
		dst, data = append(dst, data[:at]...), data[at:]
		for len(data) > 0 && data[0] == 0xff { // any number may come before a marker's code
			data = data[1:]
		}
		if len(data) == 0 {
			return dst, 0, nil
		}
		return dst, data[0], data[1:]
	}
}
