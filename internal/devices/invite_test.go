package devices_test

import (
	"encoding/json"
	"net/http"
	"strconv"
	"testing"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/readers"
)

// signIn gives nil for a device that is refused.
func signIn(t *testing.T, shop *testrig.Appliance, username, password string) paho.Client {
	shop.Await("the broker listens", func() bool { return testrig.Listening(shop.BrokerPort) })
	client := paho.NewClient(paho.NewClientOptions().AddBroker(testrig.Address(shop.BrokerPort)).
		SetUsername(username).SetPassword(password).SetAutoReconnect(false).SetProtocolVersion(4))
	token := client.Connect()
	require.True(t, token.WaitTimeout(testrig.Patience))
	if token.Error() != nil {
		return nil
	}
	t.Cleanup(func() { client.Disconnect(0) })
	return client
}

func send(t *testing.T, device paho.Client, topic, message string) {
	token := device.Publish(topic, 1, false, message)
	require.True(t, token.WaitTimeout(testrig.Patience))
	require.NoError(t, token.Error())
}

func TestInvitedDevicesAreFoundAndFeedNoReaderUntilAdded(t *testing.T) {
	t.Parallel()
	const invitation = "/api/v1/broker/invitation"
	card := func(tag string) string { return `{"tag":"` + tag + `","present":true}` }
	shop := serveOpenly(t)
	shop.Must(http.MethodPost, "/api/v1/readers", `{"name":"old","profile":"generic-presence"}`)
	require.Nil(t, signIn(t, shop, "jam", "own secret"))

	require.JSONEq(t, `{"needed":true,"seconds_left":300}`, shop.Must(http.MethodPost, invitation, ""))
	require.Nil(t, signIn(t, shop, "old", "mistyped"))
	jam, factory := signIn(t, shop, "jam", "own secret"), signIn(t, shop, "DVES_USER", "DVES_PASS")
	send(t, jam, "readers/old/data", card("AA01"))
	send(t, jam, "jam/data", card("AA02"))
	send(t, factory, "tea/data", card("AA03"))
	topics := testrig.GetJSON[struct{ Topics []readers.Unclaimed }](shop, "/api/v1/topics").Topics
	require.Len(t, topics, 2)
	require.Equal(t, "127.0.0.1", topics[0].Guest)
	require.False(t, topics[0].Adoptable, "auto_probe leaves it to a person")

	add := func(name string) hookUp {
		setting := `{"name":"` + name + `","profile":"generic-presence","topic":"` + name + `/#"}`
		return hookUpFrom(t, shop.Must(http.MethodPost, "/api/v1/readers?guest="+name+"/data", setting))
	}
	require.Empty(t, add("jam").Password, "it keeps its own")
	require.NotEmpty(t, add("tea").Password, "a factory password is not kept")
	shop.Must(http.MethodDelete, invitation, "")
	shop.Await("the guest is hung up on", func() bool { return !factory.IsConnectionOpen() })
	require.Nil(t, signIn(t, shop, "DVES_USER", "DVES_PASS"))
	send(t, jam, "jam/data", card("AA04"))
	require.Equal(t, "AA04", shop.Expect(events.Appeared, 1)[0].Tag)

	shop.Must(http.MethodPost, invitation, "")
	shop.Kill()
	shop.Start()
	require.Nil(t, signIn(t, shop, "", ""), "a restart ends the invitation")
	send(t, signIn(t, shop, "jam", "own secret"), "jam/data", card("AA05"))
	shop.Expect(events.Appeared, 2)
	require.NotContains(t, shop.Log()+shop.Must(http.MethodGet, "/api/v1/settings", ""), "own secret")
}

func TestAnESPHomeFileHoldsAllThatItsNodeNeedsToSignIn(t *testing.T) {
	t.Parallel()
	shop := serveOpenly(t)
	shop.Await("the broker listens", func() bool { return testrig.Listening(shop.BrokerPort) })
	var made struct {
		ESPHome []struct{ Sensor, YAML string }
	}
	reply := shop.Must(http.MethodPost, "/api/v1/readers", `{"name":"棚_1","profile":"esphome","topic":"a: \"b\" '棚'/#"}`)
	require.NoError(t, json.Unmarshal([]byte(reply), &made))
	require.Len(t, made.ESPHome, 4)
	for _, file := range made.ESPHome {
		var node struct {
			ESPHome struct{ Name string }
			MQTT    struct {
				Broker, Port, Username, Password string
				Prefix                           string `yaml:"topic_prefix"`
			}
		}
		require.NoError(t, yaml.Unmarshal([]byte(file.YAML), &node), file.YAML)
		require.Contains(t, file.YAML, file.Sensor)
		require.Regexp(t, `^[a-z0-9-]{1,24}$`, node.ESPHome.Name)
		require.Equal(t, "127.0.0.1", node.MQTT.Broker)
		require.Equal(t, strconv.Itoa(shop.BrokerPort), node.MQTT.Port)
		send(t, signIn(t, shop, node.MQTT.Username, node.MQTT.Password), node.MQTT.Prefix+"/tag", "74-10-37-94")
	}
	shop.Expect(events.Appeared, 1)
}
