package sim

import (
	"encoding/binary"
	"time"

	"shelfd/readers/internal/checksum"
)

// run carries bytes between the firmware and the port until stop is closed.
func (d *Serial) run(port *terminal, stop <-chan struct{}, stopped chan<- struct{}) {
	defer close(stopped)
	defer port.close()
	var pending []byte
	var lastInput, lastTick time.Time
	for {
		select {
		case <-stop:
			return
		default:
		}
		input := port.read(tickEvery - time.Since(lastTick))
		if len(input) > 0 {
			if time.Since(lastInput) > commandGap {
				pending = nil
			}
			lastInput = time.Now()
		}
		due := time.Since(lastTick) >= tickEvery
		if due {
			lastTick = time.Now()
		}
		d.locked(func() { pending = d.step(port, pending, input, due) })
	}
}

// step returns the bytes that are not yet a whole command.
func (d *Serial) step(port *terminal, pending, input []byte, tick bool) []byte {
	if len(d.received) < maxReceived {
		d.received = append(d.received, input...)
	}
	inTune := port.runsAt(d.baud)
	if inTune && !d.frozen {
		pending = append(pending, input...)
	}
	for len(pending) > 0 {
		used := d.firmware.obey(d, pending)
		if used == 0 {
			break
		}
		pending = pending[used:]
	}
	if tick && !d.frozen {
		d.firmware.tick(d)
	}
	if !inTune {
		for i, b := range d.output {
			d.output[i] = b<<5 | 0x98
		}
	}
	port.write(d.output)
	d.output = d.output[:0]
	return pending
}

// gen2 is a tag as it answers on the air: PC word, EPC, CRC.
func gen2(tag SerialTag) []byte {
	id := tag.id()
	answer := append([]byte{byte(len(id) / 2 << 3), 0}, id...)
	return binary.BigEndian.AppendUint16(answer, checksum.Gen2(answer))
}

func word(value int) []byte { return binary.BigEndian.AppendUint16(nil, uint16(value)) }

// field reads a big-endian number of up to four bytes, or 0 from data that is too short.
func field(data []byte, at, size int) int {
	value := 0
	if len(data) >= at+size {
		for _, b := range data[at : at+size] {
			value = value<<8 | int(b)
		}
	}
	return value
}
