package baseline

import "encoding/binary"

const (
	maxCodeBits = 16
	quickBits   = 10 // codes up to this long, which are nearly all, take one look-up
	// maxBlockBytes is more than a block can take, with what the reader fetches ahead.
	maxBlockBytes = 64*(maxCodeBits+15)/8 + 16
	// endOfBlock is the advance of that symbol. No run of zeros goes so far.
	endOfBlock = 128
)

// symbol is what a code stands for. The zero value is no code.
type symbol struct {
	bits    uint8 // of the code and the value after it
	size    uint8 // the bits of that value
	advance uint8 // from the last coefficient to this one
	_       uint8
}

// Codes is a Huffman table.
type Codes struct {
	quick [1 << quickBits]symbol
	long  []longCode // in rising order
}

// longCode covers the runs of maxCodeBits bits that are below end, and not below the last one's.
type longCode struct {
	end int
	symbol
}

// NewCodes takes the number of codes of each length from 1 to 16, and their symbols. It
// returns nil if they make no table for a sequential scan.
func NewCodes(counts, symbols []byte, ac bool) *Codes {
	const spare = maxCodeBits - quickBits
	c, next := new(Codes), 0
	for i, count := range counts {
		for range count {
			end := next + 1<<(maxCodeBits-1-i)
			if len(symbols) == 0 || end > 1<<maxCodeBits {
				return nil
			}
			s := newSymbol(uint8(i+1), symbols[0], ac)
			if s.bits == 0 {
				return nil
			}
			if i >= quickBits {
				c.long = append(c.long, longCode{end, s})
			}
			for at := next >> spare; i < quickBits && at < end>>spare; at++ {
				c.quick[at] = s
			}
			next, symbols = end, symbols[1:]
		}
	}
	return c
}

func newSymbol(codeBits, value uint8, ac bool) symbol {
	const sixteenZeros = 15
	zeros, size := value>>4, value&15
	switch {
	case ac && value == 0:
		return symbol{bits: codeBits, advance: endOfBlock}
	case !ac && zeros > 0, size == 0 && zeros > 0 && zeros != sixteenZeros:
		return symbol{}
	}
	return symbol{bits: codeBits + size, size: size, advance: zeros + 1}
}

// findLong returns the symbol whose code starts bits, if that is a long one.
func (c *Codes) findLong(bits uint64) symbol {
	code := int(bits >> (64 - maxCodeBits))
	for _, l := range c.long {
		if code < l.end {
			return l.symbol
		}
	}
	return symbol{}
}

// coefficients is a block in zigzag order. After the first 64 is room for any place that a
// symbol can name, which saves a test for each.
type coefficients [256]int32

// bitReader reads unstuffed data, which must go on for maxBlockBytes past any block's start.
type bitReader struct {
	data  []byte
	next  int    // the first byte that is not wholly in bits
	bits  uint64 // from the top down
	count uint   // of them
	block coefficients
}

func (r *bitReader) consumed() int { return 8*r.next - int(r.count) }

// readBlock sets r.block, with the DC coefficient as a difference. Nearly all the time goes
// here, so the loop has no branch that depends on the data but its last.
func (r *bitReader) readBlock(dc, ac *Codes) bool {
	data, next, bits, count := r.data, r.next, r.bits, r.count
	clear(r.block[:64])
	codes, place := dc, uint8(0) // of the next coefficient
	for ; place < 64; codes = ac {
		bits |= binary.BigEndian.Uint64(data[next:]) >> (count & 63)
		next += int(63-count) >> 3
		count |= 56
		s := codes.quick[bits>>(64-quickBits)]
		if s.bits == 0 {
			s = codes.findLong(bits)
			if s.bits == 0 {
				return false
			}
		}
		// A value whose first bit is 0 is negative, and stored less one.
		mask := int32(1)<<(s.size&31) - 1
		value := int32(bits>>(-s.bits&63)) & mask
		negative := (value - mask>>1 - 1) >> 31
		place += s.advance
		r.block[place-1] = value - mask&negative
		bits <<= s.bits & 63
		count -= uint(s.bits)
	}
	r.next, r.bits, r.count = next, bits, count
	return place == 64 || place >= endOfBlock
}
