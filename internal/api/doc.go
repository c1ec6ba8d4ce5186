// Package api lists what jetcap promises to keep: every exported name in go.txt,
// and every command and flag in commands.txt. Tests hold the code to both lists.
// docs/architecture.md gives the terms.
package api
