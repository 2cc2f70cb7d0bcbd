package demo

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
)

// DefaultListen is where the demo serves, if that port is free.
const DefaultListen = "127.0.0.1:8080"

// CheckListen refuses an address that another machine could reach.
func CheckListen(address string) error {
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("%q is not an address; write host:port, such as %s", address, DefaultListen)
	}
	if ip, _ := netip.ParseAddr(host); host != "localhost" && !ip.IsLoopback() {
		return fmt.Errorf("the demo has no sign-in, so it serves only this machine; use 127.0.0.1:%s in place of %s",
			port, address)
	}
	return nil
}

// chooseListen falls back on any free port only if the user asked for none.
func chooseListen(asked, usual string) (string, error) {
	if asked == "" {
		if tryListen(usual) != nil {
			return anyLoopbackPort, nil
		}
		return usual, nil
	}
	if err := CheckListen(asked); err != nil {
		return "", err
	}
	if err := tryListen(asked); err != nil {
		return "", fmt.Errorf("%w; choose another port, or leave --listen out for a free one", err)
	}
	return asked, nil
}

func tryListen(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}
