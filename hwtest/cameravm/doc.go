// Package cameravm tests cameras, keypads and headsets on a real Linux kernel, in
// the virtual machine of hwtest/internal/vm. It needs the packages in packages.txt.
package cameravm
