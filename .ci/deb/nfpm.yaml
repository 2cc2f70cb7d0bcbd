# .ci/package copies this folder to a staging directory, and builds the other sources there.
name: shelfd
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: misc
maintainer: shelfd maintainers <root@localhost>
description: |
  Pick-up events from a store's RFID and sensor shelves
  shelfd reads serial and network readers, shows pick-ups live in a browser,
  archives them in SQLite and forwards them upstream.
depends: [passwd]
recommends: [ca-certificates]
suggests: [cage, chromium, fonts-noto-cjk, seatd, xwayland]
umask: 0o022
contents:
  - {src: shelfd, dst: /usr/bin/shelfd, file_info: {mode: 0o755}}
  - {src: shelfd.toml, dst: /etc/shelfd/shelfd.toml, type: config|noreplace, file_info: {mode: 0o640}}
  - {src: shelfd.service, dst: /lib/systemd/system/shelfd.service}
  - {src: shelfd-kiosk.service, dst: /lib/systemd/system/shelfd-kiosk.service}
  - {src: kiosk, dst: /usr/lib/shelfd/kiosk, file_info: {mode: 0o755}}
  - {src: completion.bash, dst: /usr/share/bash-completion/completions/shelfd}
  - {src: completion.zsh, dst: /usr/share/zsh/vendor-completions/_shelfd}
  - {src: completion.fish, dst: /usr/share/fish/vendor_completions.d/shelfd.fish}
  - {src: README.md, dst: /usr/share/doc/shelfd/README.md}
  - {src: NOTICES.txt, dst: /usr/share/doc/shelfd/NOTICES.txt}
  - {src: docs, dst: /usr/share/doc/shelfd/docs, type: tree}
scripts:
  postinstall: postinst
  preremove: prerm
  postremove: postrm
