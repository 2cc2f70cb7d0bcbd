package deliver

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/textproto"
	"net/url"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/discord"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/googlechat"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/mattermost"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/slack"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/email/smtp"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/gotify"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/ntfy"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/pushover"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"
	"github.com/nicholas-fedor/shoutrrr/pkg/util/jsonclient"

	"shelfd/internal/actions/render"
	"shelfd/internal/config"
)

const (
	// maxStranded bounds the calls that were given up and have not returned. The library cannot cancel one.
	maxStranded     = 8
	maxSubjectRunes = 100
)

// service is one of the library's, and how it takes a message.
type service struct {
	make  func() types.Service
	place render.Place
	// titled says that it shows a title apart from the text.
	titled bool
}

var services = map[string]service{
	"ntfy":       {func() types.Service { return &ntfy.Service{} }, render.Plain, true},
	"smtp":       {func() types.Service { return &smtp.Service{} }, render.Plain, true},
	"gotify":     {func() types.Service { return &gotify.Service{} }, render.Plain, true},
	"pushover":   {func() types.Service { return &pushover.Service{} }, render.Plain, true},
	"slack":      {func() types.Service { return &slack.Service{} }, render.Slack, false},
	"discord":    {func() types.Service { return &discord.Service{} }, render.Chat, false},
	"googlechat": {func() types.Service { return &googlechat.Service{} }, render.Chat, false},
	"mattermost": {func() types.Service { return &mattermost.Service{} }, render.Chat, false},
}

// notifier reaches people, through shoutrrr.
type notifier struct {
	service service
	address url.URL
	body    body
	calls   chan struct{}
}

func newNotifier(action config.Action) (Sender, error) {
	if strings.Contains(string(action.URL), "{{") {
		return nil, wrongAddress("the address of a notification service cannot hold a template").WithFix("put it in body")
	}
	n := &notifier{service: services[action.URL.Scheme()], calls: make(chan struct{}, maxStranded)}
	address, err := url.Parse(string(action.URL))
	if err == nil {
		n.address = *address
		_, err = n.open()
	}
	if err != nil {
		return nil, wrongAddress("%q will not do: %s", action.URL, withoutSecrets(err.Error(), action)).
			WithFix("write it as the Actions page shows for this service")
	}
	n.body, err = newBody(action.Body, n.service.place)
	return n, err
}

// open makes a client for one call, because a client keeps the last call's parameters.
func (n *notifier) open() (types.Service, error) {
	client := n.service.make()
	address := n.address
	return client, client.Initialize(&address, nil)
}

func (n *notifier) Send(ctx context.Context, m Message) (string, error) {
	fill := n.body.fillUnderTitle
	if n.service.titled {
		fill = n.body.fill
	}
	text, err := fill(m)
	if err != nil {
		return "", err
	}
	select {
	case n.calls <- struct{}{}:
	default:
		return text, fail(codeBusy, "it has not answered the earlier messages")
	}
	done := make(chan error, 1)
	go func() {
		defer func() { <-n.calls }()
		done <- n.call(text, n.parameters(m, text))
	}()
	select {
	case err := <-done:
		return text, n.explain(err)
	case <-ctx.Done():
		return text, ctx.Err()
	}
}

func (n *notifier) call(text string, parameters types.Params) (err error) {
	// An odd answer from a remote service must not stop the shelves.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its answer could not be read: %v", cause)
		}
	}()
	client, err := n.open()
	if err != nil {
		return err
	}
	return client.Send(text, &parameters)
}

// parameters gives the title and the link, unless the address has its own.
func (n *notifier) parameters(m Message, text string) types.Params {
	parameters := types.Params{}
	given := n.address.Query()
	title := render.OneLine(m.Title)
	switch {
	case n.address.Scheme == "smtp":
		first, _, _ := strings.Cut(text, "\n")
		subject := given.Get("subject") + given.Get("title")
		if subject == "" {
			subject = title + ": " + first
		}
		runes := []rune(render.OneLine(subject))
		parameters["subject"] = mime.BEncoding.Encode("utf-8", string(runes[:min(len(runes), maxSubjectRunes)]))
	case n.service.titled && !given.Has("title"):
		parameters["title"] = title
	}
	if n.address.Scheme == "ntfy" && !given.Has("click") {
		parameters["click"] = m.Link
	}
	return parameters
}

// explain finds, in the library's errors, a refused sign-in and what is worth another try.
func (n *notifier) explain(err error) error {
	const signInNeeded, signInFailed, firstLasting = 530, 535, 500
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		// With several recipients, another try would repeat the mail to those who got it.
		single := !strings.Contains(n.address.Query().Get("to")+n.address.Query().Get("toaddresses"), ",")
		switch {
		case reply.Code == signInNeeded, reply.Code == signInFailed:
			return fail(codeCredentials, reply.Error())
		case reply.Code < firstLasting && single:
			return fail(codeBusy, reply.Error())
		}
	}
	if reply, ok := errors.AsType[jsonclient.Error](err); ok && reply.StatusCode >= http.StatusBadRequest {
		return judge(reply.StatusCode, reply.Error())
	}
	// A dead uplink looks like this. A person would rather hear twice than never.
	if failed, ok := errors.AsType[*url.Error](err); ok && !MayRetry(classify(err)) {
		return fail(codeUnreachable, failed.Err.Error())
	}
	return err
}

func (n *notifier) Close() {}

// fillUnderTitle names the store in the text, for a service that shows no title.
func (b body) fillUnderTitle(m Message) (string, error) {
	m.Text = m.Title + ": " + m.Text
	return b.fill(m)
}
