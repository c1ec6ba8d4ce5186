// Package vm runs a program on a real Linux kernel with real V4L2
// devices, on a machine that has no camera.
//
// It boots Debian 12's amd64 kernel in qemu with two drivers at hand: vivid, the
// kernel's test camera, and v4l2loopback, which turns photos into an MJPEG
// camera. It also has evdev and uinput, for keypads and headsets. It needs the
// packages in hwtest/cameravm/packages.txt, but neither root nor KVM.
package vm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jetcap/jetcap/hwtest/internal/vm/guest"
)

// Machine describes one boot. The guest has no network, shell or C library.
type Machine struct {
	// Files maps absolute paths in the guest to files or folders of the host.
	Files map[string]string
	// Command is the program to run, one of Files, and its arguments.
	Command []string
	// Env is added to the command's environment, as NAME=VALUE.
	Env []string
	// Photos are JPEGs among Files. If there are any, /dev/video0 is a camera
	// that shows each for Hold, round and round. Otherwise there is no camera
	// until the command loads a driver with package guest.
	Photos []string
	Hold   time.Duration
	// MemoryMiB is 512 by default. Files take twice their size out of it.
	MemoryMiB int
	// Console, if not nil, gets the guest's output as it comes.
	Console io.Writer
}

var exitLine = regexp.MustCompile(`(?m)^` + guest.ExitPrefix + `(.*)$`)

// Run boots the machine and returns what its command printed, to standard
// output and standard error alike. It is an error if the command fails.
//
// The guest's clock counts instructions, one a nanosecond, and skips idle time.
// So timing in the guest does not depend on how fast or busy the host is.
func (m Machine) Run(ctx context.Context) (string, error) {
	kernel, err := cachedKernel(ctx)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "cameravm")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // temporary
	initrd := filepath.Join(dir, "initrd")
	if err := m.stage(ctx, filepath.Join(dir, "root"), kernel); err != nil {
		return "", err
	}
	if err := pack(ctx, filepath.Join(dir, "root"), initrd); err != nil {
		return "", err
	}

	var console bytes.Buffer
	qemu := exec.CommandContext(ctx, "qemu-system-x86_64",
		"-accel", "tcg", "-icount", "shift=0,sleep=off", "-cpu", "max", "-m", strconv.Itoa(cmp.Or(m.MemoryMiB, 512)),
		"-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot",
		"-kernel", filepath.Join(kernel, "vmlinuz"), "-initrd", initrd, "-append", "console=ttyS0 loglevel=1 panic=-1")
	qemu.Stdout = io.MultiWriter(&console, cmp.Or(m.Console, io.Discard))
	qemu.Stderr = qemu.Stdout
	qemu.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // a test that times out leaves no guest
	err = qemu.Run()
	output := strings.ReplaceAll(console.String(), "\r", "")
	exit := exitLine.FindStringSubmatchIndex(output)
	switch {
	case err != nil:
		return output, fmt.Errorf("qemu: %w", cmp.Or(ctx.Err(), err))
	case exit == nil:
		return output, fmt.Errorf("the guest stopped before %v ended; it may need more memory", m.Command)
	case output[exit[2]:exit[3]] != guest.ExitOK:
		return output[:exit[0]], fmt.Errorf("in the guest: %s", output[exit[2]:exit[3]])
	}
	return output[:exit[0]], nil
}

// Build compiles a main package into a file that the guest can run.
func Build(ctx context.Context, pkg, file string) error { return Go(ctx, "build", "-o", file, pkg) }

// Go runs the go command, set to build for the guest.
func Go(ctx context.Context, args ...string) error {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH=amd64")
	_, err := output(cmd)
	return err
}

// stage lays out the guest's file system under root.
func (m Machine) stage(ctx context.Context, root, kernel string) error {
	if err := copyTree(filepath.Join(root, guest.ModuleDir), filepath.Join(kernel, "modules")); err != nil {
		return err
	}
	for to, from := range m.Files {
		if err := copyTree(filepath.Join(root, to), from); err != nil {
			return err
		}
	}
	job, err := json.Marshal(guest.Job{Command: m.Command, Env: m.Env, Photos: m.Photos, Hold: m.Hold})
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(root, guest.JobFile), job, 0o644); err != nil {
		return err
	}
	return Build(ctx, "github.com/jetcap/jetcap/hwtest/internal/vm/init", filepath.Join(root, "init"))
}

// copyTree copies a file or a folder, and makes the folders above it.
func copyTree(to, from string) error {
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		return os.CopyFS(to, os.DirFS(from))
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o755)
}

// pack archives root as an initial RAM disk.
func pack(ctx context.Context, root, initrd string) error {
	var names bytes.Buffer
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		names.WriteString(name + "\x00")
		return err
	})
	if err != nil {
		return err
	}
	cpio := command(ctx, root, "cpio", "--create", "--null", "--format=newc", "--owner=0:0", "--file", initrd)
	cpio.Stdin = &names
	_, err = output(cpio)
	return err
}

func command(ctx context.Context, dir, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "LC_ALL=C")
	return cmd
}

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", cmd, err, bytes.TrimSpace(out))
	}
	return string(out), nil
}
