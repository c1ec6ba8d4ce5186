# release/build runs nfpm on this, in a folder that holds usr/ and debian/.
name: jetcap
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: video
priority: optional
maintainer: The jetcap authors
license: MIT
description: |
  captions for photos and live cameras
  jetcap describes what a camera sees, in sentences whose grammar follows a
  part-of-speech template. It can speak them, serve them over HTTP and publish
  them by MQTT. It runs on an NVIDIA GPU, such as a Jetson's, or on the CPU.
# Nothing else is required, so that dpkg alone installs it on a board with no network.
depends:
  - libc6 (>= 2.17)
recommends:
  - alsa-utils
  - ca-certificates
  - espeak-ng
suggests:
  - ffmpeg
  - gstreamer1.0-tools
contents:
  - {src: usr, dst: /usr, type: tree}
  - {dst: /etc/jetcap, type: dir, file_info: {mode: 0755}}
scripts:
  postinstall: debian/postinst
  preremove: debian/prerm
  postremove: debian/postrm
deb:
  compression: gzip # JetPack 4's first dpkg has no zstd
