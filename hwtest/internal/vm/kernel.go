package vm

import (
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gofrs/flock"

	"github.com/jetcap/jetcap/hwtest/internal/vm/guest"
)

// cachedKernel returns a folder that holds vmlinuz and modules/*.ko, fetching
// and building them under the user's cache folder on first use.
func cachedKernel(ctx context.Context) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "jetcap", "cameravm")
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(cache, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Unlock() //nolint:errcheck // ends with the process at the latest

	// The name changes with the list, so that a cache never lacks a module.
	dir := filepath.Join(cache, fmt.Sprintf("kernel-%08x", crc32.ChecksumIEEE(fmt.Append(nil, modules()))))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	work, err := os.MkdirTemp(cache, "work")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work) //nolint:errcheck // temporary
	if err := buildKernel(ctx, work); err != nil {
		return "", fmt.Errorf("preparing Debian's kernel (run `apt-get update` first): %w", err)
	}
	return dir, os.Rename(filepath.Join(work, "kernel"), dir)
}

// modules lists those that are taken from Debian's kernel.
func modules() []string { return append(guest.CoreModules(), "vivid", "evdev", "uinput") }

// buildKernel fills work/kernel. Packages are unpacked, never installed.
func buildKernel(ctx context.Context, work string) error {
	image, err := dependency(ctx, "linux-image-amd64", "linux-image-")
	if err != nil {
		return err
	}
	release := strings.TrimPrefix(image, "linux-image-")
	if err := unpack(ctx, work, image); err != nil {
		return err
	}
	loopback, err := buildLoopback(ctx, work, release)
	if err != nil {
		return err
	}
	files := map[string]string{
		"vmlinuz":                 filepath.Join(work, "boot", "vmlinuz-"+release),
		"modules/v4l2loopback.ko": loopback,
	}
	drivers := filepath.Join(work, "lib/modules", release, "kernel/drivers")
	for _, name := range modules() {
		for _, depth := range []string{"media/*", "media/*/*", "input", "input/misc"} {
			if found, _ := filepath.Glob(filepath.Join(drivers, depth, name+".ko")); len(found) > 0 {
				files["modules/"+name+".ko"] = found[0]
			}
		}
		if files["modules/"+name+".ko"] == "" {
			return fmt.Errorf("%s has no %s.ko; Debian 12 does", image, name)
		}
	}
	for to, from := range files {
		if err := copyTree(filepath.Join(work, "kernel", to), from); err != nil {
			return err
		}
	}
	return nil
}

// buildLoopback compiles v4l2loopback for a kernel and returns the module's path.
func buildLoopback(ctx context.Context, work, release string) (string, error) {
	headers := "linux-headers-" + release
	common := strings.TrimSuffix(headers, "-amd64") + "-common"
	kbuild, err := dependency(ctx, headers, "linux-kbuild-")
	if err != nil {
		return "", err
	}
	if err := unpack(ctx, work, headers, common, kbuild, "v4l2loopback-dkms"); err != nil {
		return "", err
	}
	src := filepath.Join(work, "usr/src")
	// Debian's Makefile looks for the common part where it would be installed.
	include := "include " + filepath.Join(src, common, "Makefile") + "\n"
	if err := os.WriteFile(filepath.Join(src, headers, "Makefile"), []byte(include), 0o644); err != nil {
		return "", err
	}
	module, _ := filepath.Glob(filepath.Join(src, "v4l2loopback-*"))
	if len(module) != 1 {
		return "", fmt.Errorf("v4l2loopback-dkms has %d source folders, not one", len(module))
	}
	_, err = output(command(ctx, work, "make", "-s", "-C", filepath.Join(src, headers), "M="+module[0], "modules"))
	return filepath.Join(module[0], "v4l2loopback.ko"), err
}

// dependency returns the package that pkg depends on whose name has a prefix.
func dependency(ctx context.Context, pkg, prefix string) (string, error) {
	out, err := output(command(ctx, "", "apt-cache", "depends", pkg))
	if err != nil {
		return "", err
	}
	m := regexp.MustCompile(`Depends: (` + prefix + `\S+)`).FindStringSubmatch(out)
	if m == nil {
		return "", fmt.Errorf("%s depends on no %s* package", pkg, prefix)
	}
	return m[1], nil
}

func unpack(ctx context.Context, dir string, packages ...string) error {
	if _, err := output(command(ctx, dir, "apt-get", append([]string{"download"}, packages...)...)); err != nil {
		return err
	}
	for _, pkg := range packages {
		debs, _ := filepath.Glob(filepath.Join(dir, pkg+"_*.deb"))
		if _, err := output(command(ctx, dir, "dpkg-deb", append(append([]string{"-x"}, debs...), ".")...)); err != nil {
			return err
		}
	}
	return nil
}
