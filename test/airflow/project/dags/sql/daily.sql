select '{{ ds }}', {{ params.limit }}
