package redact

import (
	"regexp"
	"strings"
)

// receiverSecrets find, as their second group, each place where a receiver's address holds a secret.
var receiverSecrets = []*regexp.Regexp{
	regexp.MustCompile(`^((?:discord|slack)://)([^/?]+)(@)`),
	// A password, even one whose slash should have been encoded. A port is none.
	regexp.MustCompile(`^(\w+://[^:/?\[]*:)([^/?]+|\d*[^\d/?].*)(@)`),
	regexp.MustCompile(`^((?:gotify|mattermost)://[^/?]+/)([^?]+)()`),
	// Webhooks whose path is their key: those of Slack, Discord, Home Assistant, Zapier, IFTTT, Telegram and Hue.
	regexp.MustCompile(`^(https?://hooks\.[^/?]+/)([^?{]+)()`),
	regexp.MustCompile(`^(https?://[^?]*?/(?:hooks|webhooks?|with/key)/)([^?{]+)()`),
	regexp.MustCompile(`^(https?://[^/?]+/bot)(\d+:[^/?{]+)()`),
	regexp.MustCompile(`^(https?://[^/?]+/api/)([\w-]{32,})()`),
	regexp.MustCompile(`(?i)([?&][^=&]*(?:pass|token|secret|key|sig|code|auth)[^=&]*=)([^&{]+)()`),
}

// Receiver masks the address of a notification service or webhook, and gives what it took out.
// It works on the text, because such an address may hold templates.
func Receiver(address string) (masked string, secrets []string) {
	for _, pattern := range receiverSecrets {
		for _, match := range pattern.FindAllStringSubmatch(address, -1) {
			secrets = append(secrets, match[2])
		}
		address = pattern.ReplaceAllString(address, "${1}"+Mask+"${3}")
	}
	return address, secrets
}

// plainHeaders say how a request is written, and never who sends it.
var plainHeaders = regexp.MustCompile(`(?i)^(accept|accept-language|content-type|user-agent|(x-)?(title|priority|tags))$`)

var templateAlone = regexp.MustCompile(`^\{\{[^{}]*\}\}$`)

// Header masks the value in a line such as "X-Key: abc", unless it is known to be no secret.
func Header(line string) string {
	name, value, found := strings.Cut(line, ":")
	switch {
	case !found:
		return Mask
	case plainHeaders.MatchString(name), templateAlone.MatchString(strings.TrimSpace(value)):
		return line
	}
	return name + ": " + Mask
}
