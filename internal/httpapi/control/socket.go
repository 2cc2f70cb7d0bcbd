// Package control carries commands to the one process that writes: the HTTP
// API on a Unix socket in the data directory, open only to its owner.
package control

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

const (
	socketName = "shelfd.sock"
	// maxSocketPath is under every system's limit for a socket's address.
	maxSocketPath = 100
)

// Listen opens the socket. The caller holds the data directory's lock, so any socket there is stale.
func Listen(dir string) (listener net.Listener, err error) {
	path := filepath.Join(dir, socketName)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	err = withSocketAddress(dir, func(address string) (err error) {
		listener, err = net.Listen("unix", address)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("open the command socket: %w; put data_dir on a local disk, at a shorter path", err)
	}
	listener.(*net.UnixListener).SetUnlinkOnClose(false) // the address may no longer be valid by then
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func dial(ctx context.Context, dir string) (link net.Conn, err error) {
	err = withSocketAddress(dir, func(address string) (err error) {
		link, err = new(net.Dialer).DialContext(ctx, "unix", address)
		return err
	})
	return link, err
}

// withSocketAddress reaches a socket in a deep directory through the directory's descriptor.
func withSocketAddress(dir string, use func(address string) error) error {
	path := filepath.Join(dir, socketName)
	if len(path) <= maxSocketPath || runtime.GOOS != "linux" {
		return use(path)
	}
	handle, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer handle.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", handle.Fd(), socketName))
}
