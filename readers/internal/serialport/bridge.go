package serialport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"shelfd/readers/internal/device"
	"shelfd/readers/internal/dial"
)

// A bridge that loses its power closes nothing, and its device may be one that is silent for days.
var bridgeKeepAlive = net.KeepAliveConfig{Enable: true, Idle: 2 * time.Second, Interval: time.Second, Count: 4}

// bridge is a serial port at the far end of a raw TCP connection.
type bridge struct {
	net.Conn
	address string
}

// Dial connects to a serial-to-network bridge at HOST:PORT.
func Dial(ctx context.Context, address string) (Port, error) {
	dialer := net.Dialer{Timeout: dial.Timeout, KeepAliveConfig: bridgeKeepAlive}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		fault := dial.Fault("bridge", address, err)
		fault.Mend = "Check that it is on and set to be a TCP server, and that the address and the port are right."
		return nil, fault
	}
	return bridge{conn, address}, nil
}

func (b bridge) Read(buffer []byte) (int, error) {
	_ = b.SetReadDeadline(time.Now().Add(ReadTimeout)) // if this fails, so does Read
	n, err := b.Conn.Read(buffer)
	if err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		return n, nil
	}
	return 0, b.lost()
}

func (b bridge) Write(data []byte) (int, error) {
	_ = b.SetWriteDeadline(time.Now().Add(dial.Timeout)) // if this fails, so does Write
	n, err := b.Conn.Write(data)
	if err != nil {
		return n, b.lost()
	}
	return n, nil
}

func (b bridge) lost() *device.Fault {
	return &device.Fault{
		Code:    device.CodeLinkLost,
		Message: fmt.Sprintf("The connection to the bridge at %s broke.", b.address),
		Mend:    "Check its power and network, that it has no idle timeout, and that no other program uses it. shelfd keeps trying.",
	}
}
