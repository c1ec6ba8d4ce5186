package board

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// AvailableMemory returns the bytes that this process can still take without
// swapping: the kernel's MemAvailable, or the room under a control group's limit
// if that is less.
//
// On a Jetson it holds for the GPU too, which shares the RAM. CUDA's own figure
// is too low there, since it counts the page cache as used.
func (r Root) AvailableMemory() (int64, error) {
	const name = "proc/meminfo"
	text, err := r.text(name)
	if err != nil {
		return 0, err
	}
	kib, ok := field(text, "MemAvailable:")
	if !ok {
		return 0, r.malformed(name, text, "a list with MemAvailable")
	}
	available := kib << 10
	groups, _ := r.text("proc/self/cgroup") // with none, there is no limit
	for line := range strings.Lines(groups) {
		// A line is ID:CONTROLLERS:PATH, and version 2 names no controllers.
		switch parts := strings.SplitN(strings.TrimSpace(line), ":", 3); {
		case len(parts) < 3:
		case parts[1] == "":
			available = r.within(cgroup2, parts[2], available)
		case slices.Contains(strings.Split(parts[1], ","), "memory"):
			available = r.within(cgroup1, parts[2], available)
		}
	}
	return available, nil
}

// cgroupFiles are the names that a version of control groups uses.
type cgroupFiles struct{ mount, limit, usage, statPrefix string }

var (
	cgroup1 = cgroupFiles{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"}
	cgroup2 = cgroupFiles{"sys/fs/cgroup", "memory.max", "memory.current", ""}
)

// within lowers available to the room in a group and in each group above it. A
// container may see its own group at the top, whatever the path says.
func (r Root) within(files cgroupFiles, group string, available int64) int64 {
	for group = path.Join("/", group); ; group = path.Dir(group) {
		dir := path.Join(files.mount, group)
		if limit, err := r.number(path.Join(dir, files.limit)); err == nil && limit >= 0 { // "max" is no limit
			available = min(available, max(limit-r.held(files, dir), 0))
		}
		if group == "/" {
			return available
		}
	}
}

// held returns what a group uses, less the page cache that the kernel can drop.
func (r Root) held(files cgroupFiles, dir string) int64 {
	usage, _ := r.number(path.Join(dir, files.usage)) // if unknown, the limit still holds
	stat, _ := r.text(path.Join(dir, "memory.stat"))
	active, _ := field(stat, files.statPrefix+"active_file")
	inactive, _ := field(stat, files.statPrefix+"inactive_file")
	return max(max(usage, 0)-active-inactive, 0)
}

// field returns the count after key in a list of "key count" lines.
func field(list, key string) (count int64, ok bool) {
	for line := range strings.Lines(list) {
		if words := strings.Fields(line); len(words) >= 2 && words[0] == key {
			n, err := strconv.ParseUint(words[1], 10, 53) // leaves room to turn KiB into bytes
			if err != nil {
				return 0, false
			}
			return int64(n), true
		}
	}
	return 0, false
}
