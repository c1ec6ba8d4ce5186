package weights

//go:generate go tool msgp -unexported -io=false -tests=false

// The limit is maxSections; it stops a header from asking for a huge slice.
//msgp:limit arrays:65536 maps:64

// header lists the sections in file order.
type header struct {
	Sections []entry `msg:"sections"`
}

// entry is the header's record of a section.
type entry struct {
	Name     string `msg:"name"`
	Kind     string `msg:"kind"`
	Shape    []int  `msg:"shape"`
	Rows     int    `msg:"rows"` // int8 only: the number of scales, which is Shape[0]
	Offset   int64  `msg:"offset"`
	Size     int64  `msg:"size"`  // without padding
	Checksum uint64 `msg:"xxh64"` // with padding
}
