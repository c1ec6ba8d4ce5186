package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"iter"

	"github.com/jetcap/jetcap/camera/internal/mjpeg"
)

// JPEG's marker codes (ITU-T T.81, table B.1).
const (
	markerBaseline    = 0xc0
	markerProgressive = 0xc2
	markerHuffman     = 0xc4
	markerArithmetic  = 0xcc // its tables; the other codes from 0xc0 start a frame
	markerRestart     = 0xd0 // eight of them
	markerStart       = 0xd8
	markerEnd         = 0xd9
	markerScan        = 0xda
	markerSteps       = 0xdb // quantization tables
	markerInterval    = 0xdd // between restart markers
	markerApp1        = 0xe1
)

// acTable marks the number of a Huffman table for AC coefficients.
const acTable = 0x10

// invisibleShare is the part of a JPEG that may be missing from the end of its
// last scan, as some cameras leave it: one row of a model's input.
const invisibleShare = 1.0 / 224

type jpegSegment struct {
	at   int // where its marker is
	code byte
	body []byte
}

// jpegSegments yields the segments after the start marker, up to and with the end marker.
func jpegSegments(data []byte) iter.Seq[jpegSegment] {
	return func(yield func(jpegSegment) bool) {
		for at := 2; at < len(data); at++ {
			skipped := bytes.IndexByte(data[at:], 0xff)
			at += skipped
			if skipped < 0 || at+1 == len(data) {
				return
			}
			s := jpegSegment{at: at, code: data[at+1]}
			if s.code < markerBaseline || s.code == 0xff || s.code&^7 == markerRestart {
				continue
			}
			if s.code != markerStart && s.code != markerEnd && at+4 <= len(data) {
				at = min(at+2+max(int(binary.BigEndian.Uint16(data[at+2:])), 2), len(data)) - 1
				s.body = data[s.at+4 : at+1]
			}
			if !yield(s) || s.code == markerStart || s.code == markerEnd {
				return
			}
		}
	}
}

// jpegLayout is what the segments of a JPEG say.
type jpegLayout struct {
	end       int // of the last scan, or of the end marker if that comes next
	frameType byte
	frame     []byte // the precision, height, width, and three bytes for each component
	scan      []byte // the header of the last
	scanAt    int    // where its data starts
	interval  int    // the coded units between restart markers, or 0
	xmp       []byte
	firstCode [256]struct{ bits, symbol int } // the all-zero code of each Huffman table, by class and number
}

func readJPEGLayout(data []byte) jpegLayout {
	l := jpegLayout{end: len(data)}
	coefficients := 0 // that scans have finished, of one block of each component
	for s := range jpegSegments(data) {
		switch {
		case s.code == markerHuffman:
			for table := range huffmanTables(s.body) {
				code := &l.firstCode[table.number]
				code.bits, code.symbol = 17-len(bytes.TrimLeft(table.counts, "\x00")), int(table.symbols[0])
			}
		case s.code&0xf0 == markerBaseline && s.code != markerArithmetic:
			if l.frame == nil && len(s.body) >= 9 {
				l.frameType, l.frame = s.code, s.body
			}
		case s.code == markerInterval && len(s.body) >= 2:
			l.interval = int(binary.BigEndian.Uint16(s.body))
		case s.code == markerApp1 && bytes.HasPrefix(s.body, []byte("http://ns.adobe.com/xap/1.0/")):
			l.xmp = s.body
		case s.code == markerScan && len(s.body) >= 6:
			// Its components, then the first and last coefficient, and the lowest bit.
			l.scan, l.scanAt = s.body, s.at+4+len(s.body)
			first, last, lowestBit := int(s.body[len(s.body)-3]), int(s.body[len(s.body)-2]), s.body[len(s.body)-1]&15
			if l.frameType != markerProgressive {
				coefficients += 64 * int(s.body[0])
			} else if lowestBit == 0 {
				coefficients += (last - first + 1) * int(s.body[0])
			}
			if l.frame != nil && coefficients >= 64*int(l.frame[5]) {
				l.end = scanEnd(data, l.scanAt) // what follows may be anything, such as a phone's video clip
				return l
			}
		}
	}
	return l
}

// scanEnd returns where the first marker after a scan's data is, or where it ends if it is the end marker.
func scanEnd(data []byte, at int) int {
	for {
		skipped := bytes.IndexByte(data[at:], 0xff)
		if skipped < 0 {
			return len(data)
		}
		start := at + skipped
		at = start + 1
		for at < len(data) && data[at] == 0xff { // any number may come before a marker's code
			at++
		}
		switch {
		case at == len(data):
			return start
		case data[at] == markerEnd:
			return at + 1
		case data[at]&^7 != markerRestart && (data[at] != 0 || at > start+1):
			return start
		}
	}
}

// huffmanTable is a table's number, its count of codes of each length, and its symbols.
type huffmanTable struct {
	number          byte
	counts, symbols []byte
}

// huffmanTables yields the tables in a segment. Each has at least one symbol, even if it is damaged.
func huffmanTables(body []byte) iter.Seq[huffmanTable] {
	return func(yield func(huffmanTable) bool) {
		for len(body) > 17 {
			total := 0
			for _, n := range body[1:17] {
				total += int(n)
			}
			end := min(17+max(total, 1), len(body))
			if !yield(huffmanTable{body[0], body[1:17], body[17:end]}) {
				return
			}
			body = body[end:]
		}
	}
}

// filler returns as many zeros as decode into the invisible share of the last
// scan. Zeros are always valid: they repeat each Huffman table's first code.
func (l *jpegLayout) filler(size image.Point) []byte {
	bits, area := 0, 64 // of one minimum coded unit
	for i := 6; i+2 < len(l.frame); i += 3 {
		blocks := int(l.frame[i+1]>>4) * int(l.frame[i+1]&15)
		area = max(area, 64*blocks)
		for j := 1; j+4 < len(l.scan); j += 2 {
			if l.scan[j] != l.frame[i] {
				continue
			}
			dc, ac := l.firstCode[l.scan[j+1]>>4], l.firstCode[acTable|l.scan[j+1]&15]
			blockBits := ac.bits // the end of the block, unless it has a size
			if run, size := ac.symbol>>4, ac.symbol&15; size > 0 {
				blockBits = (ac.bits + size) * (63 / (run + 1))
			}
			bits += blocks * (dc.bits + dc.symbol&15 + blockBits)
		}
	}
	return make([]byte, int(invisibleShare*float64(size.X*size.Y))/area*bits/8)
}

// openJPEG opens a JPEG, or the first picture of an MPO.
func openJPEG(data []byte) (opened, error) {
	data = data[max(bytes.Index(data, []byte(mjpeg.Start)), 0):]
	l := readJPEGLayout(data)
	file, err := mjpeg.Repair(data[:l.end])
	switch {
	case err != nil:
		return opened{}, err
	case l.frame == nil:
		return opened{}, errors.New("it has no frame header")
	case l.frameType > markerProgressive || l.frame[0] != 8:
		return opened{}, fmt.Errorf("lossless, arithmetic or 12-bit coding: %w", errors.ErrUnsupported)
	}
	size := image.Pt(int(binary.BigEndian.Uint16(l.frame[3:])), int(binary.BigEndian.Uint16(l.frame[1:])))
	config, _ := jpeg.DecodeConfig(bytes.NewReader(file.Data)) // decoding reports any fault
	compact := l.frameType != markerProgressive && sizeOf(config) == size && (config.ColorModel == color.YCbCrModel || config.ColorModel == color.GrayModel)
	decodeAt := func(side int) (image.Image, error) {
		decode := func(data []byte) (image.Image, error) {
			if compact {
				if img := decodeSequential(data, size, side); img != nil {
					return img, nil
				}
			}
			return decodeJPEG(data, size, sizeOf(config))
		}
		img, err := decode(file.Data)
		if err == nil {
			return img, nil
		}
		if bridged, failed := mjpeg.Repair(l.bridgeGap(data, size)); failed == nil {
			return decode(bridged.Data)
		}
		return nil, err
	}
	o := opened{size: size, exif: file.Exif, xmp: l.xmp, minBytes: size.X * size.Y / (8 * 64), compact: compact}
	o.decode = func() (image.Image, error) { return decodeAt(8) }
	if compact {
		o.reduce = func(shortSide int) (image.Image, error) { return decodeAt(blockSide(size, shortSide)) }
	}
	return o, nil
}

// decodeJPEG takes a file with an end marker.
func decodeJPEG(data []byte, size, decodersSize image.Point) (image.Image, error) {
	if decodersSize != size && decodersSize != (image.Point{}) {
		return nil, errors.New("it has two frame headers")
	}
	l := readJPEGLayout(data) // now with the standard tables, if it had none
	body, end := data[:len(data)-2], data[len(data)-2:]
	img, err := decodeToEnd(jpeg.Decode, bytes.NewReader(body), append(l.filler(size), end...))
	if errors.As(err, new(jpeg.UnsupportedError)) { // such as a rare chroma subsampling
		return decodeWithFFmpeg("mjpeg", data, size)
	}
	return img, err
}
