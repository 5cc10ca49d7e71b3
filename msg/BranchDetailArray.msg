# The same branches as in the BranchCountArray with this header, in the same order.
std_msgs/Header header
BranchDetail[] branches
