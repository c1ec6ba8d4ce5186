package main

import (
	"context"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/jetcap/jetcap/cmd/jetcap/internal/cli"
)

func manCommand(*pflag.FlagSet) action {
	return func(_ context.Context, c *console, args []string) error {
		if err := atMost(0, args); err != nil {
			return err
		}
		if out, ok := c.stdout.(*os.File); ok && term.IsTerminal(int(out.Fd())) {
			defer c.logf("that is roff: read it with jetcap man | man -l -")
		}
		return cli.WriteMan(c.stdout, described(), sourceDate())
	}
}

// sourceDate is the same for every build of one commit, where it can be known.
func sourceDate() time.Time {
	if seconds, err := strconv.ParseInt(os.Getenv("SOURCE_DATE_EPOCH"), 10, 64); err == nil {
		return time.Unix(seconds, 0)
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if date, err := time.Parse(time.RFC3339, s.Value); s.Key == "vcs.time" && err == nil {
				return date
			}
		}
	}
	return time.Now()
}
