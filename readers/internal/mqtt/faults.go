package mqtt

import (
	"errors"
	"fmt"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"shelfd/readers/internal/device"
	"shelfd/readers/internal/dial"
	"shelfd/readers/internal/message"
)

func (c *client) connectFault(err error) error {
	if errors.Is(err, packets.ErrorRefusedNotAuthorised) || errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword) {
		return &device.Fault{
			Code:    device.CodeCredentials,
			Message: fmt.Sprintf("The broker at %s refused the user name or password.", c.target.Address),
			Mend:    "Correct them in the reader's settings.",
		}
	}
	return dial.Fault("broker", c.target.Address, err)
}

func deniedFault(filter string) error {
	return &device.Fault{
		Code:    device.CodeRefused,
		Message: fmt.Sprintf("The broker does not let shelfd read the topic %s.", filter),
		Mend:    "Allow it in the broker's access list.",
	}
}

func (c *client) lostFault(err error) error {
	if errors.Is(err, packets.ErrPacketTooLarge) {
		return &device.Fault{
			Code:    "message_too_large",
			Message: fmt.Sprintf("The broker sent a message of more than %d MiB.", maxPacket>>20),
			Mend: fmt.Sprintf("Remove it from the broker, and set the broker's max_packet_size to %d or less.",
				message.MaxBytes),
		}
	}
	return &device.Fault{
		Code:    device.CodeLinkLost,
		Message: fmt.Sprintf("The connection to the broker at %s broke: %v.", c.target.Address, err),
		Mend:    "Check that the broker is running. shelfd keeps trying.",
	}
}

func (c *client) sharedIDFault() device.Fault {
	return device.Fault{
		Code: device.CodeClientIDShared,
		Message: fmt.Sprintf("The broker keeps hanging up on shelfd, as it does when another client has the same id, %s.",
			c.id),
		Mend: "If a second shelfd uses this broker, stop it or give it a site of its own in its config file.",
	}
}
