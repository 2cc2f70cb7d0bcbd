//go:build linux || windows

package serialport

import "github.com/tarm/serial"

func openTarm(path string, line Line) (*serial.Port, error) {
	port, err := serial.OpenPort(&serial.Config{
		Name:        path,
		Baud:        line.Baud,
		Size:        line.Format[0] - '0',
		Parity:      serial.Parity(line.Format[1]),
		StopBits:    serial.StopBits(line.Format[2] - '0'),
		ReadTimeout: ReadTimeout,
	})
	if err != nil {
		return nil, err
	}
	if err := port.Flush(); err != nil {
		port.Close()
		return nil, err
	}
	return port, nil
}
