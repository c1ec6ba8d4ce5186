package testenv

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

// NearlyFullDisk returns a folder on a file system of its own that has some bytes
// free, and a function that frees 4 MiB more. The file system is mounted in a
// user namespace, which needs no privilege; without those the test is skipped.
func NearlyFullDisk(tb testing.TB, free int) (dir string, makeRoom func()) {
	tb.Helper()
	const ballast = 4 << 20
	point := tb.TempDir()
	holder := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c",
		`mount -t tmpfs -o size="$1" tmpfs "$2" && echo && read -r _`, "sh", strconv.Itoa(ballast+free), point)
	stdin, inErr := holder.StdinPipe()
	stdout, outErr := holder.StdoutPipe()
	if err := cmp.Or(inErr, outErr, holder.Start()); err != nil {
		tb.Skipf("needs unshare: %v", err)
	}
	tb.Cleanup(func() { _, _ = stdin.Close(), holder.Wait() })
	if _, err := bufio.NewReader(stdout).ReadByte(); err != nil {
		tb.Skip("needs to mount a tmpfs in a user namespace")
	}
	dir = fmt.Sprintf("/proc/%d/root%s", holder.Process.Pid, point)
	filler := filepath.Join(dir, "ballast")
	if err := os.WriteFile(filler, make([]byte, ballast), 0o600); err != nil {
		tb.Skipf("needs to reach into a user namespace: %v", err)
	}
	return dir, func() {
		if err := os.Remove(filler); err != nil {
			tb.Fatal(err)
		}
	}
}

// ScratchFile returns a path for a file that is written over and over. It is in
// memory if it can be, since a disk would hold a fuzzer to dozens of runs a second.
func ScratchFile(tb testing.TB) string {
	dir, err := os.MkdirTemp("/dev/shm", "jetcap-test")
	if err != nil {
		dir = tb.TempDir()
	}
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	return filepath.Join(dir, "scratch")
}
