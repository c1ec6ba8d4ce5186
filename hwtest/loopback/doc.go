// Package loopback tests the whole road from a camera to a caption. It shows
// real photos on a V4L2 device in package vm's virtual machine, and runs
// the jetcap binary there. It needs the packages in packages.txt:
//
//	JETCAP_TEST_FULL=1 go test -v ./hwtest/loopback
//
// The model is a tiny generated one, unless $JETCAP_TEST_MODEL is the absolute
// path of a bundle from `jetcap quantize --bundle`.
package loopback
