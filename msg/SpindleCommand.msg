uint8 DISARMED=0
uint8 IDLE=1  # armed, with nothing to thin here
uint8 THINNING=2
uint8 FAULT=3  # stopped until it is armed again

std_msgs/Header header
float64 rpm  # to apply; zero in every state but THINNING
float64 recommended_rpm  # what it would apply if armed
uint8 state
string reason
