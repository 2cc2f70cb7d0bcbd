package deliver

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"shelfd/internal/actions/render"
	"shelfd/internal/config"
)

const telegramAPI = "https://api.telegram.org"

var botToken = regexp.MustCompile(`^\d+:[\w-]+$`)

// telegram takes shoutrrr's form of address but not its client, which reports success when the network is down.
type telegram struct {
	client   *http.Client
	endpoint string
	chat     string
	body     body
}

func newTelegram(action config.Action, api string) (Sender, error) {
	server, rest := action.URL.Split()
	query, _ := url.ParseQuery(strings.TrimLeft(rest, "/?")) // what cannot be read is missed below
	chat := query.Get("chats")
	if !botToken.MatchString(server.User.String()) || chat == "" || strings.Contains(chat, ",") || len(query) > 1 {
		return nil, wrongAddress("it is not a bot's token and one chat").WithFix("write it like telegram://TOKEN@telegram?chats=CHAT")
	}
	text, err := newBody(action.Body, render.Plain)
	return &telegram{newClient(nil), api + "/bot" + server.User.String() + "/sendMessage", chat, text}, err
}

func (t *telegram) Send(ctx context.Context, m Message) (string, error) {
	text, err := t.body.fillUnderTitle(m)
	if err != nil {
		return "", err
	}
	payload, err := json.Marshal(map[string]string{"chat_id": t.chat, "text": text})
	if err != nil {
		return "", err
	}
	outgoing, err := http.NewRequestWithContext(ctx, http.MethodPost, t.endpoint, bytes.NewReader(payload))
	if err != nil {
		return "", err
	}
	outgoing.Header.Set("Content-Type", "application/json")
	return text, exchange(t.client, outgoing)
}

func (t *telegram) Close() { t.client.CloseIdleConnections() }
