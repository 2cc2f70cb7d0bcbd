package deliver

import (
	"context"
	"net"

	"shelfd/internal/actions/render"
	"shelfd/internal/config"
)

// datagram sends the body alone, with no line break after it, which is what a BrightSign player matches.
type datagram struct {
	address string
	body    body
}

func newDatagram(action config.Action) (Sender, error) {
	server, _ := action.URL.Split()
	text, err := newBody(action.Body, jsonOr(render.Datagram, action.Body))
	return &datagram{server.Host, text}, err
}

func (d *datagram) Send(ctx context.Context, m Message) (string, error) {
	text, err := d.body.fill(m)
	if err != nil {
		return "", err
	}
	// A socket that was kept would fail this message for the last one, which found the player switched off.
	dialer := net.Dialer{Timeout: dialTimeout}
	conn, err := dialer.DialContext(ctx, "udp", d.address)
	if err != nil {
		return text, err
	}
	defer conn.Close()
	_, err = conn.Write([]byte(text))
	return text, err
}

func (d *datagram) Close() {}
