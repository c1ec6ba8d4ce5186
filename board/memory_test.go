package board

import "testing"

func TestControlGroupsLowerAvailableMemory(t *testing.T) {
	type files map[string]string
	for name, c := range map[string]struct {
		groups string
		files  files
		want   int64
	}{
		"no limit":        {"0::/a", files{"a/memory.max": "max"}, 10240},
		"a higher limit":  {"0::/a", files{"a/memory.max": "99999"}, 10240},
		"a parent's":      {"0::/a/b", files{"a/b/memory.max": "9000", "a/memory.max": "8000", "a/memory.current": "3000"}, 5000},
		"another group's": {"0::/a", files{"b/memory.max": "1"}, 10240},
		"over the limit":  {"0::/", files{"memory.max": "1000", "memory.current": "1001"}, 0},
		"a path outside":  {"0::/../../a", files{"memory.max": "1000"}, 1000},
		"cache is free": {"0::/", files{
			"memory.max": "8000", "memory.current": "7000", "memory.stat": "anon 4000\ninactive_file 2000\nactive_file 1000",
		}, 4000},
		"version 1, in a container": {"5:cpu,cpuacct:/x\n4:memory:/docker/1f\n0::/", files{
			"memory/memory.limit_in_bytes": "8000", "memory/memory.usage_in_bytes": "7000",
			"memory/memory.stat": "inactive_file 1\ntotal_inactive_file 2000",
		}, 3000},
		"version 1, no limit": {"4:memory:/", files{"memory/memory.limit_in_bytes": "9223372036854771712"}, 10240},
	} {
		r := Root(t.TempDir())
		put(t, r, "proc/meminfo", "MemTotal: 99 kB\nMemAvailable: 10 kB\n")
		put(t, r, "proc/self/cgroup", c.groups+"\n")
		for file, text := range c.files {
			put(t, r, "sys/fs/cgroup/"+file, text+"\n")
		}
		if got, err := r.AvailableMemory(); got != c.want || err != nil {
			t.Errorf("%s: got %d, %v; want %d", name, got, err, c.want)
		}
	}
}

func TestTheHostHasMemory(t *testing.T) {
	for _, available := range []func() (int64, error){Host.AvailableMemory, Root("").AvailableMemory} {
		if got, err := available(); got < 1<<20 || err != nil {
			t.Errorf("got %d, %v", got, err)
		}
	}
}
