package mqtt

import (
	"bufio"
	"errors"
	"io"

	"shelfd/readers/internal/intake"
	"shelfd/readers/internal/message"
)

const (
	publishAtQoS0 = 0x30
	retainFlag    = 0x01
	// maxSifted leaves room for the topic.
	maxSifted = message.MaxBytes + 64<<10
)

var errMalformed = errors.New("the broker sent a malformed packet")

// sieve takes QoS 0 messages out of the stream and leaves paho every other
// packet. They need no answer, and paho spends three times as much on handing
// one between its goroutines as we do on decoding it.
type sieve struct {
	source   *bufio.Reader
	take     func(*intake.Message)
	tooLarge func()

	// passing is how much of the current packet paho has yet to read.
	passing int
	message intake.Message
}

func (s *sieve) Read(p []byte) (int, error) {
	for s.passing == 0 {
		if err := s.next(); err != nil {
			return 0, err
		}
	}
	n, err := s.source.Read(p[:min(len(p), s.passing)])
	s.passing -= n
	return n, err
}

func (s *sieve) next() error {
	kind, headerSize, bodySize, err := s.peekHeader()
	if err != nil {
		return err
	}
	size := headerSize + bodySize
	var packet []byte
	switch {
	case kind&^retainFlag != publishAtQoS0:
		s.passing = size
		return nil
	case size > maxSifted:
		s.tooLarge()
		_, err = s.source.Discard(size)
		return err
	case size > s.source.Size():
		packet = make([]byte, size)
		_, err = io.ReadFull(s.source, packet)
	default:
		// The bytes stay in the buffer until the next read.
		if packet, err = s.source.Peek(size); err == nil {
			_, err = s.source.Discard(size)
		}
	}
	if err != nil {
		return err
	}
	return s.publish(packet[headerSize:], kind&retainFlag != 0)
}

func (s *sieve) peekHeader() (kind byte, headerSize, bodySize int, err error) {
	const longest = 5
	for headerSize = 2; headerSize <= longest; headerSize++ {
		header, err := s.source.Peek(headerSize)
		if err != nil {
			return 0, 0, 0, err
		}
		digit := header[headerSize-1]
		bodySize |= int(digit&0x7F) << (7 * (headerSize - 2))
		if digit < 0x80 {
			return header[0], headerSize, bodySize, nil
		}
	}
	return 0, 0, 0, errMalformed
}

func (s *sieve) publish(body []byte, retained bool) error {
	if len(body) < 2 {
		return errMalformed
	}
	topicEnd := 2 + int(body[0])<<8 + int(body[1])
	if topicEnd > len(body) {
		return errMalformed
	}
	if topic := body[2:topicEnd]; string(topic) != s.message.Topic {
		s.message.Topic = string(topic)
	}
	s.message.Payload, s.message.Retained = body[topicEnd:], retained
	s.take(&s.message)
	s.message.Payload = nil
	return nil
}
