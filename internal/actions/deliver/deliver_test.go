package deliver

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"

	"shelfd/internal/actions/render"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/fault"
)

const oddName = "緑茶 \"5\"/#+\r\nBcc: x@shop.example"

var message = Message{
	Title: "銀座店", Text: "緑茶が手に取られました。", Link: "http://127.0.0.1:8080/todo",
	Data: render.Data{"product": map[string]any{"name": oddName}},
}

func open(t *testing.T, action config.Action) func() *fault.Error {
	sender, err := New(action, config.Default())
	require.NoError(t, err)
	t.Cleanup(sender.Close)
	return func() *fault.Error {
		ctx, cancel := context.WithTimeout(t.Context(), testrig.Patience)
		defer cancel()
		if _, err := sender.Send(ctx, message); err != nil {
			return Explain(err, action)
		}
		return nil
	}
}

func to(parts ...string) config.Receiver { return config.Receiver(strings.Join(parts, "")) }

func getJSON[Reply any](t *testing.T, address string) (reply Reply) {
	response, err := http.Get(address)
	require.NoError(t, err)
	defer response.Body.Close()
	require.NoError(t, json.NewDecoder(response.Body).Decode(&reply))
	return reply
}

func TestNtfyGetsTheSentenceTheStoreAndTheLink(t *testing.T) {
	server := testrig.StartNtfy(t)
	require.Nil(t, open(t, config.Action{URL: to("ntfy://", server, "/shop?scheme=http&priority=high")})())
	type notification struct {
		Title, Message, Click string
		Priority              int
	}
	require.Equal(t, notification{"銀座店", message.Text + "\n" + message.Link, message.Link, 4},
		getJSON[notification](t, "http://"+server+"/shop/json?poll=1"))
}

func TestAnEmailArrivesWithItsSubjectOnOneLine(t *testing.T) {
	server, api := testrig.StartMailpit(t, "shop:right")
	const envelope = "/?from=box@shop.example&to=boss@shop.example"
	require.Nil(t, open(t, config.Action{URL: to("smtp://shop:right@", server, envelope), Body: "{{.product.name}}"})())
	type mail struct {
		Subject, Text string
		To, Bcc       []struct{ Address string }
	}
	got := getJSON[mail](t, "http://"+api+"/api/v1/message/latest")
	require.Equal(t, `銀座店: 緑茶 "5"/#+`, strings.TrimSpace(got.Subject))
	require.Equal(t, oddName, strings.TrimSpace(got.Text))
	require.Equal(t, "boss@shop.example", got.To[0].Address)
	require.Empty(t, got.Bcc)

	require.Equal(t, codeCredentials, open(t, config.Action{URL: to("smtp://shop:wrong@", server, envelope)})().Code)
}

func TestMailGoesOverTLSOnlyToAServerThatIsTrusted(t *testing.T) {
	const selfSigned = "sans:localhost"
	server, api := testrig.StartMailpit(t, "shop:right",
		"--smtp-tls-cert", selfSigned, "--smtp-tls-key", selfSigned, "--smtp-require-starttls", "--smtp-auth-allow-insecure=false")
	address := to("smtp://shop:right@", server, "/?from=box@shop.example&to=boss@shop.example")
	require.Equal(t, codeCertificate, open(t, config.Action{URL: address})().Code)
	require.Nil(t, open(t, config.Action{URL: address + "&skiptlsverify=yes"})())
	require.Equal(t, 1, getJSON[struct{ Total int }](t, "http://"+api+"/api/v1/messages").Total)
}

func TestANotificationIsTriedAgainAfterABrokenLinkOrGateway(t *testing.T) {
	for _, reply := range []http.HandlerFunc{
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<html>", http.StatusBadGateway) },
	} {
		address, _ := listen(t, reply)
		failure := open(t, config.Action{URL: to("ntfy", strings.TrimPrefix(address, "http"), "/shop?scheme=http")})()
		require.True(t, MayRetry(failure), failure.Message)
	}
}

func TestMosquittoGetsOneTopicAndWholeJSONAcrossARestart(t *testing.T) {
	broker := testrig.StartMosquitto(t, "")
	send := open(t, config.Action{URL: to(broker.URL(), "/shop/{{.product.name}}/on"), Body: `{"name": "{{.product.name}}"}`, Retain: true})
	require.Nil(t, send())
	broker.Kill()
	testrig.WaitFor(t, "the broker is missed", func() bool { return MayRetry(send()) })
	broker.Restart()
	require.Nil(t, send())

	got := make(chan mqtt.Message, 1)
	client := mqtt.NewClient(mqtt.NewClientOptions().AddBroker(broker.URL()))
	require.NoError(t, await(t.Context(), client.Connect()))
	defer client.Disconnect(0)
	client.Subscribe("shop/+/on", 1, func(_ mqtt.Client, m mqtt.Message) { got <- m })
	testrig.WaitFor(t, "the retained message", func() bool { return len(got) > 0 })
	retained := <-got
	require.Equal(t, `shop/緑茶 "5"___  Bcc: x@shop.example/on`, retained.Topic())
	var payload struct{ Name string }
	require.NoError(t, json.Unmarshal(retained.Payload(), &payload))
	require.Equal(t, oddName, payload.Name)
}

type received struct {
	*http.Request
	body string
}

func listen(t *testing.T, reply http.HandlerFunc) (address string, got chan received) {
	got = make(chan received, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got <- received{r, string(body)}
		reply(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, got
}

func accept(http.ResponseWriter, *http.Request) {}

func TestARequestCarriesANameAsText(t *testing.T) {
	address, got := listen(t, accept)
	require.Nil(t, open(t, config.Action{
		URL: to(address, "/play/{{.product.name}}?name={{.product.name}}"), Method: http.MethodPut, Body: "name={{.product.name}}",
		Headers: []config.Header{"X-Product: {{.product.name}}", "Content-Type: application/x-www-form-urlencoded"},
	})())
	r := <-got
	require.Equal(t, http.MethodPut, r.Method)
	require.Equal(t, 2, strings.Count(r.URL.EscapedPath(), "/"))
	require.Equal(t, oddName, r.URL.Query().Get("name"))
	require.Equal(t, r.URL.RawQuery, r.body)
	require.Equal(t, `緑茶 "5"/#+  Bcc: x@shop.example`, r.Header.Get("X-Product"))
	require.Empty(t, r.Header.Get("Bcc"))
}

func TestHeadersFollowNoRedirect(t *testing.T) {
	elsewhere, leaked := listen(t, accept)
	address, _ := listen(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
	})
	require.Equal(t, codeRefused, open(t, config.Action{URL: to(address), Headers: []config.Header{"X-Key: hush"}})().Code)
	require.Empty(t, leaked)
}

func TestAReceiverThatIsOffIsTriedAgainAndNoSecretIsShown(t *testing.T) {
	nobody := testrig.Address(testrig.FreePort(t))
	for _, address := range []string{
		"http://HOST/api/webhook/hush?key=hush", "mqtt://a:hush@HOST", "ntfy://:hush@HOST/shop?scheme=http",
		"smtp://a:hush@HOST/?from=a@shop.example&to=b@shop.example", "gotify://HOST/Ahushhushhush12?disabletls=yes",
		"mattermost://HOST/hush?disabletls=yes",
	} {
		failure := open(t, config.Action{URL: to(strings.Replace(address, "HOST", nobody, 1))})()
		require.NotNil(t, failure, address)
		require.Equal(t, codeUnreachable, failure.Code, "%s: %s", address, failure.Message)
		require.NotContains(t, failure.Message, "hush")
	}
}

func TestASilentMailServerIsGivenUp(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	action := config.Action{URL: to("smtp://", silent.Addr().String(), "/?from=a@shop.example&to=b@shop.example")}
	sender, err := New(action, config.Default())
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = sender.Send(ctx, message)
	require.Equal(t, codeTimeout, Explain(err, action).Code)
}

func TestTelegramIsAskedAsItsBotAPISays(t *testing.T) {
	address, got := listen(t, accept)
	sender, err := newTelegram(config.Action{URL: "telegram://12:ab-C@telegram?chats=-100"}, address)
	require.NoError(t, err)
	defer sender.Close()
	_, err = sender.Send(t.Context(), message)
	require.NoError(t, err)
	r := <-got
	require.Equal(t, "/bot12:ab-C/sendMessage", r.URL.Path)
	require.JSONEq(t, `{"chat_id": "-100", "text": "銀座店: 緑茶が手に取られました。\nhttp://127.0.0.1:8080/todo"}`, r.body)
}

// Nothing is sent here: New only reads an address.
func TestEveryServicesAddressIsRead(t *testing.T) {
	for _, scheme := range config.ReceiverSchemes() {
		if receiver := to(scheme, "://a"); ForPeople(receiver) && scheme != "telegram" {
			require.Contains(t, services, scheme)
		}
	}
	for address, fits := range map[config.Receiver]bool{
		"slack://hook:T00000000-B00000000-XXXXXXXXXXXXXXXXXXXXXXXX@webhook": true, "slack://hook:hush@webhook": false,
		"discord://hush@123": true, "pushover://shoutrrr:hush@user": true, "googlechat://chat.example/v1/spaces/A/messages?key=a&token=b": true,
		"smtp://a:hush@mail.example/": false, "telegram://hush@telegram": false, "ntfy://a/{{.shelf}}": false, "mqtt://a/b/#": false,
		"ntfy://a": false,
	} {
		_, err := New(config.Action{URL: address}, config.Default())
		require.Equal(t, fits, err == nil, "%s: %v", address, err)
	}
}
