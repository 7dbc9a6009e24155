package probe

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"example.com/pulse/internal/config"
)

const maxBodyBytes = 65536

type Result struct {
	Target  string
	At      time.Time
	Latency time.Duration
	Err     error
	Warning string
}

var client = &http.Client{Timeout: 12 * time.Second, CheckRedirect: limitHops}

func limitHops(_ *http.Request, via []*http.Request) error {
	if len(via) >= 4 {
		return fmt.Errorf("too many redirects")
	}
	return nil
}

// Once fetches the target and times it.
func Once(target config.Target) Result {
	result := Result{Target: target.Name, At: time.Now()}
	response, err := client.Get(target.URL)
	if err != nil {
		result.Err = err
		return result
	}
	defer response.Body.Close()
	result.Latency = time.Since(result.At)
	result.Warning = certificateWarning(response.TLS, result.At)
	result.Err = judgeResponse(response, target.Contains)
	return result
}

func judgeResponse(response *http.Response, wanted string) error {
	if response.StatusCode >= 400 {
		return fmt.Errorf("status %d", response.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes))
	if err == nil && !strings.Contains(string(body), wanted) {
		return fmt.Errorf("the page lacks %q", wanted)
	}
	return err
}
