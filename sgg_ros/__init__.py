"""Scene graphs and target search for ROS 2 robots."""

from pkgutil import extend_path

# In a checkout this folder would otherwise hide the generated sgg_ros.msg, .srv and .action.
__path__ = extend_path(__path__, __name__)
